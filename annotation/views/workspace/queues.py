"""The queues, and the page on which likely matches are confirmed together."""

from collections import Counter
from dataclasses import replace
from uuid import uuid4

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_GET, require_http_methods

from annotation.dossier.comparison import findings_of
from annotation.dossier.evidence import in_words
from annotation.dossier.summaries import summaries_of
from annotation.judging import Reply, judge_many, last_judgement
from annotation.likely import likely_matches
from annotation.models import BLIND, Answer, Case, Purpose
from annotation.queue import AUDIT, Queue, counts, skip
from annotation.views.paging import page_of
from annotation.views.parameters import numbers, text
from annotation.views.workspace.filters import QUEUE_NAMES, address, place_choices, queue_in
from lead_site.models import Role
from lead_site.security import Request, requires
from matching.errors import Refused
from matching.methods.problem import Stance
from matching.models import CareerQuestion, Source

State = Case.State
ALWAYS_LISTED = (State.OPEN, State.SEARCH)
TABS = (*ALWAYS_LISTED, State.SECOND, AUDIT, State.DISPUTED, State.UNSURE, State.DONE, State.LINKED, State.WAITING)


@requires(Role.CURATOR)
@require_GET
def queues(request: Request) -> HttpResponse:
    queue = queue_in(request.GET)
    tally = counts(queue)
    reasons = tally.reasons.get(queue.state, Counter[str]())
    blind = queue.purpose in BLIND
    listed = Case.objects.none() if blind else queue.cases().select_related("academic", "claimed_by")
    page = page_of(request, listed.order_by("-priority", "academic_id"))
    may_start = request.user.is_adjudicator or queue.purpose != Purpose.ADJUDICATION
    singly = queue.state in (State.DONE, State.WAITING)  # An answer may leave a case in these, to come up again.
    context = {
        "queue": queue,
        "tabs": [
            (state, QUEUE_NAMES[state], tally.states[state], address("queue", replace(queue, state=state, reason="")))
            for state in TABS
            if tally.states[state] or state in (*ALWAYS_LISTED, queue.state)
        ],
        "sources": [choice for choice in Source.choices if Case.objects.filter(source=choice[0]).exists()],
        "reasons": [
            (reason, label, reasons[reason])
            for reason, label in Case.Reason.choices
            if reason in reasons or reason == queue.reason
        ],
        "blind": blind,
        "waiting": tally.states[queue.state] if blind else page.paginator.count,
        "nothing_yet": not tally.states.total() and not (queue.university or queue.area),
        "page": page,
        "rows": [(case, address("case", queue, case.pk, single=int(singly)) if may_start else "") for case in page],
        "now": timezone.now(),
        "start": address("review", queue) if may_start and not singly else "",
        "likely": address("likely", queue) if queue.state in (State.OPEN, State.LINKED) else "",
        "questions": CareerQuestion.objects.filter(answered=False).count(),
    }
    return render(request, "workspace/queue.html", context | place_choices())


@requires(Role.CURATOR)
@require_http_methods(["GET", "POST"])
def likely(request: Request) -> HttpResponse:
    queue = queue_in(request.GET)
    if request.method == "POST":
        _confirm(request, queue)
        return redirect(address("likely", queue))
    matches = likely_matches(queue, request.user)
    summaries = summaries_of(queue.source, [match.column.profile.author_id for match in matches], titles=3)
    last = last_judgement(request.user)
    context = {
        "rows": [
            (
                sheet,
                column,
                summaries[column.profile.author_id],
                sorted(in_words(findings_of(column)), key=lambda sentence: sentence.stance != Stance.AGAINST),
                address("case", queue, sheet.case.pk),
            )
            for sheet, column in matches
        ],
        "automatic": queue.state == State.LINKED,
        "key": uuid4().hex,
        "last": last if last and last.purpose == Purpose.BULK else None,
        "undo_address": address("undo", queue),
        "queue_address": address("queue", queue),
    }
    return render(request, "workspace/likely.html", context)


def _confirm(request: Request, queue: Queue) -> None:
    """A row that is left unticked is not rejected: it is only kept off this curator's next page."""
    form, replies = request.POST, []
    ticked = set(numbers(form, "confirm"))
    for case in Case.objects.filter(pk__in=numbers(form, "case"), source=queue.source).select_related("academic"):
        if case.pk in ticked:
            answers = dict.fromkeys(numbers(form, f"profile-{case.pk}"), Answer.Value.YES.value)
            replies.append(Reply(case.academic_id, answers, version=text(form, f"version-{case.pk}")))
        else:
            skip(case, request.user)
    try:
        batch = judge_many(request.user, queue.source, replies, key=text(form, "key"))
    except Refused as refusal:
        messages.error(request, str(refusal))
        return
    if number := len(batch.judgements):
        confirmed = ngettext("%(number)d match was confirmed.", "%(number)d matches were confirmed.", number)
        messages.success(request, confirmed % {"number": number})
    for conflict in batch.conflicts:
        left_out = _("%(academic)s was left out. %(reason)s")
        messages.warning(request, left_out % {"academic": conflict.case.academic, "reason": conflict})
