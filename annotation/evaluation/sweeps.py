"""The paper's Tables 9 to 12: its methods under other settings. Each row has its settings, then its figures."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from annotation.evaluation import paper
from annotation.evaluation.scores import scores
from annotation.evaluation.trials import Bench
from matching.cascade import Options
from matching.methods import coupling

Rows = Iterator[tuple[dict[str, Any], paper.Figures | None]]


def sweeps(bench: Bench, methods: dict[str, Options], *, as_paper: bool) -> dict[str, list[dict[str, Any]]]:
    """The tables of these methods, and of no others."""
    tables: dict[str, list[dict[str, Any]]] = {}
    for method, options in methods.items():
        if method in SWEEPS:
            table, rows = SWEEPS[method]
            tables.setdefault(table, []).extend(
                row | ({"published": paper.published(figures)} if as_paper and figures else {})
                for row, figures in rows(bench, options)
            )
    return tables


def _varied(bench: Bench, options: Options, **settings: Any) -> dict[str, Any]:
    return {"method": options.method, **settings, **bench.row(replace(options, **settings))}


def _plain_prompts(bench: Bench, options: Options) -> Rows:
    for (metadata, sample), figures in paper.PLAIN_PROMPTS.items():
        yield _varied(bench, options, metadata=metadata, sample=sample), figures


def _enriched_prompts(bench: Bench, options: Options) -> Rows:
    for enrichment, figures in paper.ENRICHED_PROMPTS.items():
        yield _varied(bench, options, metadata="titles", sample=None, enrichment=enrichment), figures


def _levels(bench: Bench, options: Options) -> Rows:
    for level, figures in paper.LEVELS.items():
        yield _varied(bench, options, level=level), figures


def _sensitivity(bench: Bench, options: Options) -> Rows:
    for (threshold, enrichment), figures in paper.SENSITIVITY.items():
        yield _varied(bench, options, threshold=threshold, enrichment=enrichment), figures


def _windows(bench: Bench, options: Options) -> Rows:
    """Overlaps are counted once a window; a threshold is then only a comparison."""
    trial = bench.trial(options)
    first, last = options.years or coupling.last_years(bench.problem.corpus)
    for start in sorted({first, max(first, last - paper.SHORT_WINDOW + 1)}, reverse=True):
        shares = coupling.overlaps(bench.problem, (start, last)).shares
        for threshold in sorted({*paper.THRESHOLDS, options.threshold}, reverse=True):
            figures = {"not_run": trial} if isinstance(trial, str) else scores(bench.truth, shares > threshold)
            row = {"method": "coupling", "years": [start, last], "threshold": threshold, **figures}
            yield row, paper.WINDOWS.get((start, threshold))


SWEEPS = {
    "llm": ("prompts", _plain_prompts),
    "llm-enriched": ("prompts", _enriched_prompts),
    "spreading": ("levels", _levels),
    "coupling": ("windows", _windows),
    "lead": ("sensitivity", _sensitivity),
}
