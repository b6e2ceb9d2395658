"""Double review and the list of audits."""

from typing import Any

from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from annotation.agreement import Table, agreement, second_share, set_second_share
from annotation.models import Answer, Audit, Case
from annotation.queue import Queue
from annotation.views.paging import page_of
from annotation.views.quality.audits import titled_findings
from annotation.views.quality.forms import ShareForm
from annotation.views.workspace.filters import address
from lead_site.models import Role
from lead_site.security import Request, requires
from matching.models import Source

AUDITS_SHOWN = 10


@requires(Role.ADJUDICATOR)
@require_safe
def overview(request: Request) -> HttpResponse:
    return _page(request, ShareForm(initial={"percent": f"{100 * second_share():g}"}))


@requires(Role.ADMIN)
@require_POST
def set_share(request: Request) -> HttpResponse:
    form = ShareForm(request.POST)
    if not form.is_valid():
        return _page(request, form)
    set_second_share(form.cleaned_data["percent"] / 100, request.user)
    messages.success(request, _("The share holds for cases that are first judged from now on."))
    return redirect("quality")


def _page(request: Request, form: ShareForm) -> HttpResponse:
    found = agreement()
    audits = Audit.objects.defer("rejected").annotate(size=Count("items"), answered=Count("items__judgement"))
    latest = audits.filter(run__isnull=False, answered__gt=0).order_by("pk").last()
    context = {
        "form": form,
        "share": second_share(),
        "agreement": found,
        "answers": _crossed(found.table),
        "disputes": _waiting(Case.State.DISPUTED),
        "seconds": _waiting(Case.State.SECOND),
        "latest": latest,
        "findings": titled_findings(latest) if latest else [],
        "page": page_of(request, audits.order_by("-pk"), AUDITS_SHOWN),
    }
    return render(request, "quality/overview.html", context)


def _waiting(state: str) -> list[dict[str, Any]]:
    """A queue for each source that has such cases; an empty one if none has."""
    queues = {source.label: Queue(source.value, state) for source in Source}
    sizes = {label: size for label, queue in queues.items() if (size := queue.cases().count())}
    return [
        {"size": size, "source": label if len(sizes) > 1 else "", "address": address("queue", queues[label])}
        for label, size in sizes.items()
    ] or [{"size": 0}]


def _crossed(table: Table) -> list[tuple[str, list[int]]]:
    """A row for each answer that was given: how often a second curator met it with each."""
    given = [value for value in Answer.Value if any(value in pair for pair in table)]
    return [(str(first.label), [table[first, second] for second in given]) for first in given]
