"""One case at a time: showing, answering, skipping and undoing."""

from dataclasses import replace
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from annotation import judging
from annotation.blinding import blind_purpose
from annotation.conflicts import Conflict
from annotation.models import BLIND, Case, Purpose
from annotation.queue import PURPOSES, skip, unskip
from annotation.views.parameters import numbers, text
from annotation.views.workspace.answers import answers_of, read_answers
from annotation.views.workspace.screen import Visit
from lead_site.models import Role
from lead_site.security import Request, requires
from matching.errors import Refused

INSISTING: dict[str, judging.Insist] = {"take": "take", "refer": "refer"}
QUEUE_OF = {purpose: state for state, purpose in PURPOSES.items()}


def find_case(pk: int) -> Case:
    return get_object_or_404(Case.objects.select_related("academic"), pk=pk)


@requires(Role.CURATOR)
@require_GET
def review(request: Request) -> HttpResponse:
    return Visit.of(request).move_on()


@requires(Role.CURATOR)
@require_http_methods(["GET", "POST"])
def case(request: Request, pk: int) -> HttpResponse:
    found = find_case(pk)
    visit = Visit.of(request, found.source)
    if request.method == "POST":
        return _save(visit, found)
    return visit.show(found, extra=numbers(request.GET, "add"))


def _save(visit: Visit, case: Case) -> HttpResponse:
    user, form = visit.request.user, visit.request.POST
    outcome, answers = read_answers(form, case)
    # The purpose is that of the screen on which the answer was given, even if the case has left its queue since.
    purpose = text(form, "purpose") or Purpose.REVIEW
    if purpose not in (Purpose.REVIEW, *QUEUE_OF):
        raise BadRequest("no such purpose")
    note, insist = text(form, "note"), INSISTING.get(text(form, "insist"), "")
    options = {"outcome": outcome, "purpose": purpose, "note": note, "key": text(form, "key")}
    try:
        try:
            judging.judge(user, case, answers, **options, insist=insist, version=text(form, "version"))
        except Conflict:
            if purpose in BLIND or not blind_purpose(user, case):
                raise
            # What has changed is now hidden, and asking again would pass this answer off as a blind one.
            judging.judge(user, case, answers, **options, insist=insist or "refer")
    except Refused as refusal:
        return visit.show(find_case(case.pk), answers=answers, refusal=refusal, note=note)
    if visit.single:
        messages.success(visit.request, _("Your answer is saved."))
    response = visit.move_on(case)
    response["Lead-Answered"] = "yes"
    return response


@requires(Role.CURATOR)
@require_POST
def skip_case(request: Request, pk: int) -> HttpResponse:
    found = find_case(pk)
    skip(found, request.user)
    return Visit.of(request, found.source).move_on(found)


@requires(Role.CURATOR)
@require_POST
def bring_back(request: Request) -> HttpResponse:
    unskip(request.user)
    return redirect(Visit.of(request).address("review"))


@requires(Role.CURATOR)
@require_POST
def undo(request: Request) -> HttpResponse:
    """Takes back a step and returns to where it was taken, with the answer that was given in place."""
    try:
        undone = judging.undo(request.user, UUID(text(request.POST, "batch")))
    except (ValueError, Refused) as error:
        raise BadRequest("nothing to undo") from error
    first = undone[0]
    visit = Visit.of(request, first.case.source)
    if first.purpose == Purpose.BULK or "page" in request.POST:
        message = ngettext("%(number)d answer was undone.", "%(number)d answers were undone.", len(undone))
        messages.success(request, message % {"number": len(undone)})
        page = reverse("academic", args=[first.case.academic.uid])
        return visit.leave(page if "page" in request.POST else visit.address("likely"))
    if first.purpose in BLIND or visit.queue.purpose in BLIND:
        visit.queue = replace(visit.queue, state=QUEUE_OF.get(first.purpose, Case.State.OPEN.value), reason="")
    return visit.show(find_case(first.case_id), answers=answers_of(first), note=first.note, undone=True)
