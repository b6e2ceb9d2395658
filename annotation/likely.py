"""The matches that are likely enough to be confirmed a page at a time."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from django.db.models import Exists, OuterRef

from annotation.blinding import withhold_namesakes
from annotation.cases import DOUBTED_LINK
from annotation.models import Case, JudgedPair, Purpose
from annotation.queue import Queue
from annotation.sheets import Column, Sheet, sheets
from lead_site.models import User
from matching.models import Candidate, Link, Run

State, Reason = Case.State, Case.Reason

MATCHES_A_PAGE, WIDEST_WINDOW = 20, 5000
ORDER = ("-probability", "pk")
# These need the whole screen, however likely the match.
NOT_IN_BULK = (Reason.NAMESAKES, Reason.MIXED, Reason.NO_PAPERS)


class Likely(NamedTuple):
    sheet: Sheet
    column: Column


def likely_matches(queue: Queue, curator: User) -> list[Likely]:
    """One profile a case, likeliest first, that the run leans to and nobody else wants.

    Of the state LINKED these are automatic links, which confirming turns into gold; otherwise of the open cases.
    """
    if (run := Run.objects.current(queue.source)) is None:
        return []
    automatic = queue.state == State.LINKED
    cases = replace(queue, state=State.LINKED if automatic else State.OPEN).open_to(curator).order_by()
    cases = cases.filter(priority__lt=DOUBTED_LINK)
    others = {"profile": OuterRef("profile")}
    rivals = Candidate.objects.filter(**others, run=run).exclude(decision="no_match").exclude(pk=OuterRef("pk"))
    owners = Link.objects.filter(**others).exclude(academic=OuterRef("academic"), origin=Link.Origin.RUN)
    judged = JudgedPair.objects.filter(**others, case__academic=OuterRef("academic"))
    free = Candidate.objects.filter(
        Exists(cases.filter(academic=OuterRef("academic"))), ~Exists(rivals), ~Exists(owners), ~Exists(judged)
    )
    best: dict[int, int] = {}
    for window in _likeliest(run, queue):
        for academic, profile in free.filter(pk__in=window).order_by(*ORDER).values_list("academic", "profile"):
            if len(best) < MATCHES_A_PAGE:
                best.setdefault(academic, profile)
        if len(best) == MATCHES_A_PAGE:
            break
    found = {case.academic_id: case for case in cases.filter(academic__in=best).select_related("academic")}
    matches = [
        Likely(sheet, column)
        for sheet in (sheets([found[pk] for pk in best if pk in found], Purpose.BULK, {}) if found else ())
        for column in sheet.columns
        if column.profile.pk == best[sheet.case.academic_id]
    ]
    withhold_namesakes(curator, (match.column.candidate for match in matches if match.column.candidate))
    return matches


def _likeliest(run: Run, queue: Queue) -> Iterator[list[int]]:
    """Candidates in growing windows: given them all at once, PostgreSQL tests every one before it picks the first."""
    place = {"academic__university": queue.university, "academic__area": queue.area}
    leaning = run.candidates.filter(
        decision="match" if queue.state == State.LINKED else "review",
        predicted=True,
        **{name: value for name, value in place.items() if value},
    )
    ranked = leaning.exclude(reason__in=NOT_IN_BULK).order_by(*ORDER).values_list("pk", flat=True)
    start, size = 0, 5 * MATCHES_A_PAGE
    while window := list(ranked[start : start + size]):
        yield window
        start, size = start + size, min(4 * size, WIDEST_WINDOW)
