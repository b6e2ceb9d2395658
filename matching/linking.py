"""A run, from candidates to links and queue."""

from collections import Counter
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import msgspec
from django.apps import apps
from django.utils import timezone

from matching.cascade import Options, decide, has_papers, read_options
from matching.database import chunks, exclusively, insert_rows, refresh_statistics, without_collecting_cycles
from matching.errors import Refused
from matching.jobs import Work, submit
from matching.links import changing_links, refresh_links
from matching.llm.reasons import start_reasons
from matching.llm.server import is_configured
from matching.methods.problem import Decision, Problem, Result
from matching.models import Byline, Candidate, Job, Run, StoredPaper
from matching.outcomes import write_outcomes
from matching.papers.matrices import load_corpus
from matching.papers.reading import corpus_version
from matching.problems import Registry, given_pairs, load_registry, whole_registry
from matching.profiles import profile_ids
from matching.registry.pairs import read_pairs
from matching.unattributed import attribute_papers

LANE = "link"
# Older runs keep their row and summary but lose their candidates; a judgement has its own copy of its evidence.
RUNS_KEPT = 2


def start_run(source: str, options: Options, requested_by: str) -> Job:
    arguments = {"source": source, "options": msgspec.to_builtins(options)}
    return submit(link, arguments, lane=LANE, requested_by=requested_by)


def start_unless_under_way(source: str, options: Options, requested_by: str) -> tuple[Job, bool]:
    """The source's open run, and whether this call started it. A doubled click starts one."""
    with exclusively("runs"):
        under_way = Job.objects.filter(lane=LANE, state__in=Job.OPEN, arguments__source=source).first()
        return under_way or start_run(source, options, requested_by), under_way is None


def link(work: Work, source: str, options: dict[str, Any]) -> dict[str, Any]:
    """The job that links the whole registry."""
    run = _begin(work, source, options)
    if run.published_at is None:
        work.progress("Reading the registry")
        registry = load_registry()
        if not registry.people:
            raise Refused("There is nobody to link: import a registry first.")
        attribute_papers(work, source, registry.people)
        with nullcontext() if is_configured() else without_collecting_cycles():  # Asking a model can take hours.
            _decide_registry(work, run, registry)
        work.progress("Updating links and cases")
        with changing_links():
            work.check()
            publish(run)
        refresh_statistics(set(apps.get_models()) - {StoredPaper, Byline})
    start_reasons(run)
    _prune(run)
    return _report(run)


def link_pairs(work: Work, source: str, options: dict[str, Any], pairs: list[str], out: str | None) -> dict[str, Any]:
    """The job that decides a file of pairs, and changes no link and no queue."""
    file = read_pairs(Path(pairs[0]), pairs[1])
    if out and file.rejected and Path(out) == Path(pairs[0]):
        raise Refused(f"{pairs[1]} would lose the rows that cannot be read: give --out another file.")
    run = _begin(work, source, options)
    problem = given_pairs(source, load_corpus(work, source), file.rows)
    result = _decide(work, run, problem)
    if out:
        write_outcomes(Path(out), file.header, (row.cells for row in file.rows), result.outcomes)
    return _report(run) | {"without_papers": has_papers(problem).count(False), "rejected": file.rejected}


def publish(run: Run) -> None:
    """Makes a run's candidates the ones that count, in one step."""
    with without_collecting_cycles(), changing_links():
        run.published_at = timezone.now()
        run.save()
        refresh_links(run.source)


def _report(run: Run) -> dict[str, Any]:
    return {"run": run.pk, "source": run.source, "method": run.method, **run.summary}


def _begin(work: Work, source: str, options: dict[str, Any]) -> Run:
    checked = read_options(options)
    stamp = {"source": source, "method": checked.method, "parameters": msgspec.to_builtins(checked)}
    return Run.objects.get_or_create(job=work.job, defaults=stamp)[0]


def _decide_registry(work: Work, run: Run, registry: Registry) -> None:
    corpus = load_corpus(work, run.source)
    if not len(corpus.years):
        raise Refused(f"There are no {run.get_source_display()} papers: import or harvest some first.")
    work.progress("Finding candidates")
    problem = whole_registry(run.source, corpus, registry)
    earlier = Candidate.objects.order_by("pk").values_list("pk", flat=True).last() or 0
    run.inputs = {"last_academic": max(registry.places), "last_candidate": earlier}
    result = _decide(work, run, problem)
    _store(work, run, problem, result, list(registry.places))


def _decide(work: Work, run: Run, problem: Problem) -> Result:
    run.inputs |= {
        "corpus": corpus_version(run.source),
        "papers": len(problem.corpus.years),
        "academics": len(problem.academics),
        "rejections": len(problem.rejections),
    }
    result = decide(work, run.source, problem, read_options(run.parameters))
    decisions = Counter(outcome.decision for outcome in result.outcomes)
    counts = {"candidates": len(problem.pairs), **{decision.value: decisions[decision] for decision in Decision}}
    run.summary = counts | result.summary
    with work.writing():
        run.save()
    return result


def _store(work: Work, run: Run, problem: Problem, result: Result, academics: list[int]) -> None:
    with work.writing():
        _forget(run)  # What an earlier attempt left.
    profiles = profile_ids(run.source, (pair.profile for pair in problem.pairs))
    columns = (
        "run_id",
        "academic_id",
        "profile_id",
        "probability",
        "predicted",
        "decision",
        "stage",
        "reason",
        "evidence",
    )
    rows = (
        (
            *(run.pk, academics[pair.academic], profiles[pair.profile]),
            *(float(outcome.probability), bool(outcome.predicted), str(outcome.decision), outcome.stage),
            str(outcome.reason or ""),
            msgspec.json.encode([finding._asdict() for finding in outcome.evidence]).decode(),
        )
        for pair, outcome in zip(problem.pairs, result.outcomes, strict=True)
    )
    for number, chunk in enumerate(chunks(rows, 1000)):
        work.progress("Storing the evidence", number * 1000, len(problem.pairs))
        with work.writing():
            insert_rows(Candidate, columns, chunk)


def _prune(current: Run) -> None:
    runs = Run.objects.filter(source=current.source)
    kept = runs.filter(published_at__isnull=False).order_by("-published_at")[:RUNS_KEPT]
    for run in runs.exclude(pk__in=[run.pk for run in kept]).exclude(job__state__in=Job.OPEN):
        _forget(run)


def _forget(run: Run) -> None:
    for chunk in chunks(list(run.candidates.values_list("pk", flat=True))):
        Candidate.objects.filter(pk__in=chunk).delete()
