"""The matches that are likely enough to be confirmed a page at a time."""

from dataclasses import replace
from typing import NamedTuple

from django.db.models import Exists, F, OuterRef, Q

from annotation.blinding import withhold_namesakes
from annotation.cases import DOUBTED_LINK
from annotation.models import Case, JudgedPair, Purpose
from annotation.queue import Queue
from annotation.sheets import Column, Sheet, sheets
from lead_site.models import User
from matching.models import Candidate, Link, Run

State, Reason = Case.State, Case.Reason

MATCHES_A_PAGE = 20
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
    # Candidates are read from the likeliest down: far, if a filter leaves few cases, so those are listed first.
    few = queue.university or queue.area or queue.reason
    candidates = Candidate.objects.filter(
        Q(academic__in=cases.values("academic")) if few else Exists(cases.filter(academic=OuterRef("academic"))),
        ~Exists(rivals),
        ~Exists(owners),
        ~Exists(judged),
        run=run,
        decision="match" if automatic else "review",
        predicted=True,
    ).exclude(reason__in=NOT_IN_BULK)
    best: dict[int, int] = {}
    likeliest = candidates.order_by(F("probability").desc(), "pk").values_list("academic", "profile")
    for academic, profile in likeliest[: 5 * MATCHES_A_PAGE]:
        if len(best) < MATCHES_A_PAGE:
            best.setdefault(academic, profile)
    found = {case.academic_id: case for case in cases.filter(academic__in=best).select_related("academic")}
    matches = [
        Likely(sheet, column)
        for sheet in (sheets([found[pk] for pk in best if pk in found], Purpose.BULK, {}) if found else ())
        for column in sheet.columns
        if column.profile.pk == best[sheet.case.academic_id]
    ]
    withhold_namesakes(curator, (match.column.candidate for match in matches if match.column.candidate))
    return matches
