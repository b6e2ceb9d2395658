"""An evaluation's result in words and tables, for the terminal and the page alike."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from django.utils.formats import number_format
from django.utils.translation import get_language, pgettext
from django.utils.translation import gettext as _

from annotation.evaluation import paper
from annotation.evaluation.job import METHODS
from annotation.evaluation.scores import MEASURES
from matching.models import Source
from matching.registry.fields import name_of

Json = dict[str, Any]
NOTHING = "–"


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]
    note: str = ""
    words: int = 1  # how many of the first columns hold words, and not figures


def methods_run(result: Json) -> dict[str, Json]:
    # In the table's order, which PostgreSQL does not keep.
    return {method: result["methods"][method] for method in METHODS if method in result["methods"]}


def headline(result: Json) -> list[tuple[str, str]]:
    return [(method, _figure(found, "f1")) for method, found in methods_run(result).items()]


def facts(result: Json) -> Iterator[str]:
    counts = {name: _count(value) for name, value in result.items() if isinstance(value, int)}
    yield _(
        "%(pairs)s %(source)s pairs of %(academics)s academics, %(right)s of them right. "
        "The methods had %(seeds)s seeds; no profile that is scored was among them."
    ) % {**counts, "source": Source(result["source"]).label}
    yield _("Pairs with no papers to judge by: %(without_papers)s.") % counts
    if result["mixed"]:
        yield _("Not scored, since the profile mixes people: %(mixed)s.") % counts
    if result["in_other_sources"]:
        yield _("Not scored, since they are of another source: %(in_other_sources)s.") % counts
    references = result["references"]
    sentences = {
        "candidates": _("References of the candidates, %(years)s: on %(with)s of %(papers)s papers (%(sources)s)."),
        "seeds": _("References of the seeds, %(years)s: on %(with)s of %(papers)s papers (%(sources)s)."),
    }
    for whose, sentence in sentences.items():
        if (coverage := references[whose])["papers"]:
            yield sentence % {
                "years": _span(references["years"]),
                "with": _count(coverage["with_references"]),
                "papers": _count(coverage["papers"]),
                "sources": ", ".join(f"{name}: {_count(n)}" for name, n in coverage["by_source"].items()) or NOTHING,
            }
    if models := {found["llm"].get("model") for found in result["methods"].values() if found["llm"]} - {None}:
        yield _("LLM: %(model)s.") % {"model": ", ".join(sorted(models))}
    if result["as_paper"]:
        yield _(
            "The published figures are for the paper's %(pairs)s pairs, with Scopus's references and Llama 3.1 70B."
        ) % {"pairs": paper.PAIRS}


def warnings(result: Json) -> Iterator[str]:
    if result["without_papers"] == result["pairs"]:
        yield _("No pair has papers, so these figures say nothing about the methods. Import or harvest the papers.")
    if result["as_paper"] and (result["pairs"], result["right"]) != (paper.PAIRS, paper.RIGHT):
        yield _("This is not the paper's gold standard, so its figures and these are not comparable.")
    yield from (f"{method}: {found['warning']}" for method, found in methods_run(result).items() if found["warning"])
    if "lead" in result["methods"] and not result["methods"]["lead"]["llm"]:
        yield _("Without an LLM, lead predicts as coupling does.")
    reasons: dict[str, list[str]] = {}
    for method in filter(result["not_run"].__contains__, METHODS):
        reasons.setdefault(result["not_run"][method], []).append(method)
    for reason, methods in reasons.items():
        yield _("Not run: %(methods)s. %(reason)s") % {"methods": ", ".join(methods), "reason": _(reason)}


def tables(result: Json) -> Iterator[Table]:
    run = methods_run(result)
    rows = [
        {"method": method, **run.get(method, {"not_run": True}), "published": result["published"].get(method)}
        for method in METHODS
        if method in run or method in result["not_run"]
    ]
    yield _scored(_("Overall (the LEAD paper's Table 7)"), {_("Method"): lambda row: row["method"]}, rows)
    if not run:
        return
    yield Table(
        # xgettext: no-python-format
        _("95% intervals"),
        [_("Method"), *_measure_names()],
        [[method, *(_interval(found["intervals"][name]) for name in MEASURES)] for method, found in run.items()],
        _("Bootstrap over academics."),
    )
    if 0 < result["without_papers"] < result["pairs"]:
        known = [{"method": method, **found["with_papers"]} for method, found in run.items()]
        yield _scored(_("Only the pairs with papers"), {_("Method"): lambda row: row["method"]}, known)
    yield _automatic(result["pairs"], run)
    yield from _sweeps(result["sweeps"])
    yield _areas(result["areas"], run)


def _sweeps(sweeps: dict[str, list[Json]]) -> Iterator[Table]:
    metadata = {
        "keywords": _("keywords"),
        "titles": _("keywords, titles"),
        "abstracts": _("keywords, titles, abstracts"),
    }
    levels = {"field": _("Field"), "group": _("Group"), "area": _("Area")}
    enrichments = {"coupling": "coupling", "spreading": "spreading", "both": _("both"), None: NOTHING}
    columns: dict[str, tuple[str, Callable[[Json], str]]] = {
        "metadata": (_("Prompt"), lambda row: metadata[row["metadata"]]),
        "sample": (_("Papers"), lambda row: str(row["sample"] or _("all"))),
        "enrichment": (_("Enrichment"), lambda row: enrichments[row.get("enrichment")]),
        "level": (_("Level"), lambda row: levels[row["level"]]),
        "years": (_("Years"), lambda row: _span(row["years"])),
        "threshold": (_("Threshold"), lambda row: number_format(f"{row['threshold']:.3f}".removesuffix("0"))),
    }
    layouts = {
        "prompts": (_("The LLM by prompt (Table 9)"), ("metadata", "sample", "enrichment")),
        "levels": (_("Label spreading by level (Table 10)"), ("level",)),
        "windows": (_("Bibliographic coupling by window and threshold (Table 11)"), ("years", "threshold")),
        "sensitivity": (_("LEAD by threshold and enrichment (Table 12)"), ("threshold", "enrichment")),
    }
    for name, (title, settings) in layouts.items():
        rows = sweeps.get(name, [])
        if any("not_run" not in row or "published" in row for row in rows):
            yield _scored(title, dict(columns[setting] for setting in settings), rows)
        elif rows:
            yield Table(title, [], [], _("Not run."))


def _scored(title: str, settings: dict[str, Callable[[Json], str]], rows: list[Json]) -> Table:
    """Precision, recall, F1 and accuracy, with the columns that some row has something for."""
    timed, failed, cached, compared = (
        any(row.get(name) not in (None, 0) for row in rows)
        for name in ("seconds", "failed_calls", "cached_calls", "published")
    )
    header = [*settings, *_measure_names(), *[_("Seconds")] * timed, *[_("Failed calls")] * failed]
    lines = []
    for row in rows:
        theirs = row.get("published") or {}
        figures = []
        for name in (*MEASURES, *["seconds"] * timed):
            ours = _("not run") if "not_run" in row and name == "precision" else _figure(row, name)
            figures.append(f"{ours} ({_figure(theirs, name)})" if name in theirs else ours)
        failures = [_count(row["failed_calls"]) if "failed_calls" in row else NOTHING] * failed
        lines.append([*(cell(row) for cell in settings.values()), *figures, *failures])
    notes = [
        *[_("In brackets: as published.")] * compared,
        *[_("* Some answers came from the cache, so the time is too short.")] * cached,
        *[_("A pair whose call failed is scored by the method's best guess without it.")] * failed,
    ]
    return Table(title, header, lines, " ".join(notes), len(settings))


def _automatic(pairs: int, run: dict[str, Json]) -> Table:
    header = [
        _("Method"),
        pgettext("pairs", "Decided"),
        "%",
        _("Wrong"),
        "%",
        _("Left to curators"),
        _("Calibration error"),
    ]
    rows = []
    for method, found in run.items():
        decided, wrong = found["automatic"], found["automatic_errors"]
        shares = _percent(decided / pairs), _percent(wrong / decided) if decided else NOTHING
        error = number_format(f"{found['calibration']['error']:.3f}") if "calibration" in found else NOTHING
        rows.append([method, _count(decided), shares[0], _count(wrong), shares[1], _count(pairs - decided), error])
    return Table(_("Pairs decided without a curator"), header, rows)


def _areas(areas: dict[str, Json], run: dict[str, Json]) -> Table:
    rows = [
        [
            f"{area} {name_of(area, get_language() or 'en')}" if area else _("Unknown"),
            *(_count(areas[area][name]) for name in ("pairs", "right")),
            *(_figure(found["areas"][area], "f1") for found in run.values()),
        ]
        for area in sorted(areas)
    ]
    note = _("An area with few pairs says little; one that is not listed has none.")
    return Table(_("F1 by area"), [_("Area"), _("Pairs"), _("Right"), *run], rows, note)


def _figure(row: Json, name: str) -> str:
    if name not in row:
        return NOTHING
    if name == "seconds":
        return number_format(f"{row[name]:.{2 if row[name] < 100 else 0}f}") + "*" * bool(row.get("cached_calls"))
    hits, false_hits, misses = (row.get(count, 1) for count in ("true_positives", "false_positives", "false_negatives"))
    below = {"precision": hits + false_hits, "recall": hits + misses, "f1": hits + false_hits + misses}
    return _percent(row[name]) if below.get(name, 1) else NOTHING


def _measure_names() -> list[str]:
    return [_("Precision"), _("Recall"), "F1", _("Accuracy")]


def _interval(ends: list[float] | None) -> str:
    return _span([_percent(end) for end in ends]) if ends else NOTHING


def _span(ends: list[Any]) -> str:
    return "–".join(map(str, ends))


def _percent(share: float) -> str:
    return number_format(f"{100 * share:.1f}")


def _count(number: int) -> str:
    return number_format(number, force_grouping=True)
