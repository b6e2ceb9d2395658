"""An evaluation is a job, and its report is the job's result."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from django.db.models import QuerySet

from annotation.evaluation import paper
from annotation.evaluation.sweeps import sweeps
from annotation.evaluation.trials import Bench
from annotation.gold.labels import CLASSES, checksum, labels_of, pair_rows
from annotation.gold.reading import LabelFile, read_labels
from annotation.gold.releases import find_release
from matching.cascade import Options, has_papers, read_options
from matching.errors import Refused
from matching.jobs import Work, submit
from matching.jobs.board import name_of
from matching.llm.server import is_configured
from matching.methods import coupling
from matching.methods.corpus import Corpus
from matching.methods.problem import Pair
from matching.models import Job, Source
from matching.papers.matrices import load_corpus
from matching.papers.reading import default_source
from matching.problems import given_pairs
from matching.sources.paper import REFERENCE_NAMESPACES

LANE = "evaluate"
METHODS = ("spreading", "coupling", "llm", "llm-enriched", "lead", "auto")  # Table 7's order, and then ours


def evaluations() -> QuerySet[Job]:
    return Job.objects.filter(function=name_of(evaluate)).order_by("-pk")


def start_evaluation(arguments: dict[str, Any], requested_by: str) -> Job:
    """`arguments` are those of `evaluate`."""
    return submit(evaluate, arguments, lane=LANE, requested_by=requested_by)


def evaluate(
    work: Work,
    gold: str,
    path: str | None = None,
    source: str | None = None,
    methods: Sequence[str] = METHODS,
    options: dict[str, Any] | None = None,
    as_paper: bool = False,
    with_sweeps: bool = True,
) -> dict[str, Any]:
    """Scores methods against the release named `gold`, or against the file at `path`. It changes no link or queue."""
    chosen = _options(methods, options or {}, as_paper)
    work.progress("Reading the gold standard")
    file = read_labels(Path(path), gold, source) if path else LabelFile(list(labels_of(find_release(gold))), [])
    sources = {label.source for label in file.labels}
    source = source or (min(sources) if len(sources) == 1 else default_source())
    in_source = [label for label in file.labels if label.source == source]
    scored = [label for label in in_source if label.answer in CLASSES]
    if not scored:
        raise Refused(f"{gold} has no {Source(source).label} pair that is labelled right or wrong.")
    corpus = load_corpus(work, source)
    problem = given_pairs(source, corpus, pair_rows(scored))
    lead_alone = len(chosen) < len(METHODS) and not as_paper and not is_configured()
    bench = Bench(work, source, problem, np.array([label.answer == "yes" for label in scored]), lead_alone)
    figures = {method: bench.in_full(settings) for method, settings in chosen.items()}
    years = next(iter(chosen.values())).years or coupling.last_years(corpus)
    return {
        "evaluation": work.job.pk,
        "gold": gold,
        "sha256": checksum(file.labels),
        "source": source,
        "pairs": len(scored),
        "right": int(bench.truth.sum()),
        "academics": len({pair.academic for pair in problem.pairs}),
        "without_papers": has_papers(problem).count(False),
        "mixed": len(in_source) - len(scored),
        "in_other_sources": len(file.labels) - len(in_source),
        "seeds": len(problem.seeds),
        "references": {
            "years": years,
            "candidates": _coverage(corpus, problem.pairs, years),
            "seeds": _coverage(corpus, problem.seeds, years),
        },
        "options": {method: msgspec.to_builtins(settings) for method, settings in chosen.items()},
        "methods": {method: found for method, found in figures.items() if "not_run" not in found},
        "not_run": {method: found["not_run"] for method, found in figures.items() if "not_run" in found},
        "published": {m: paper.published(paper.METHODS[m]) for m in chosen if as_paper and m in paper.METHODS},
        "as_paper": as_paper,
        "areas": {
            area: {"pairs": int(members.sum()), "right": int(bench.truth[members].sum())}
            for area, members in bench.areas().items()
        },
        "sweeps": sweeps(bench, chosen, as_paper=as_paper) if with_sweeps else {},
        "rejected": file.rejected,
    }


def _options(methods: Sequence[str], given: dict[str, Any], as_paper: bool) -> dict[str, Options]:
    if not methods or set(methods) - set(METHODS):
        raise Refused(f"Choose one or more of the methods {', '.join(METHODS)}.")
    if as_paper and (fixed := sorted(given.keys() & paper.SETTINGS.keys())):
        raise Refused(f"The paper's settings fix {' and '.join(fixed)}: give one or the other.")
    chosen = {}
    for method in sorted(set(methods), key=METHODS.index):
        settings = given | {"method": method}
        if as_paper and method in paper.METHODS:
            settings |= paper.SETTINGS | ({"enrichment": "coupling"} if method == "llm-enriched" else {})
        chosen[method] = read_options(settings)
    return chosen


def _coverage(corpus: Corpus, pairs: Sequence[Pair], years: coupling.Years) -> dict[str, Any]:
    """How many of these profiles' papers in the window have references, and whose ids the references are."""
    papers = np.unique(corpus.papers_of[corpus.rows(pair.profile for pair in pairs)].indices)
    papers = papers[coupling.within(corpus, years)[papers]]
    references = corpus.references[papers]
    counts = np.bincount(corpus.reference_namespaces[references.indices]).tolist()
    return {
        "papers": len(papers),
        "with_references": int(np.count_nonzero(np.diff(references.indptr))),
        "by_source": {name: count for name, count in zip(REFERENCE_NAMESPACES, counts, strict=False) if count},
    }
