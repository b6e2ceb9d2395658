"""Starting an audit, reading its results, and closing it."""

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from annotation.audits import Findings, answered_items, close_audit, errors_among, findings
from annotation.blinding import hidden_from
from annotation.models import Answer, Audit
from annotation.queue import AUDIT, Queue
from annotation.stored_messages import translated
from annotation.views.paging import page_of
from annotation.views.quality.forms import AuditForm
from annotation.views.rejections import rejected_file
from annotation.views.workspace.filters import address
from lead_site.models import Role
from lead_site.security import Request, requires
from matching.errors import Refused


def titled_findings(audit: Audit) -> list[tuple[str, Findings]]:
    titles = {"match": _("Error of automatic matches"), "no_match": _("Error of automatic rejections")}
    return [(titles[decision], found) for decision, found in findings(audit).items()]


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def new(request: Request, kind: type[AuditForm], template: str) -> HttpResponse:
    form = kind(request.POST, request.FILES) if request.method == "POST" else kind()
    if form.is_valid():
        try:
            return redirect("audit", form.queue(request.user.username).pk)
        except Refused as refusal:
            form.add_error(None, translated(str(refusal)))
    return render(request, template, {"form": form})


@requires(Role.ADJUDICATOR)
@require_safe
def detail(request: Request, pk: int) -> HttpResponse:
    audit = get_object_or_404(Audit, pk=pk)
    answered = answered_items(audit)
    listed = errors_among(answered) if audit.run_id else answered
    listed = listed.exclude(case__in=hidden_from(request.user)).select_related("case__academic", "profile", "judgement")
    context = {
        "audit": audit,
        "size": audit.items.count(),
        "answered": answered.count(),
        "findings": titled_findings(audit),
        "page": page_of(request, listed.defer("judgement__evidence").order_by("-judgement", "pk")),
        "answers": Answer.Value.choices,
        "start": address("review", Queue(audit.source, AUDIT)),
        "download": reverse("audit_rejected", args=[pk]),
    }
    return render(request, "quality/audit.html", context)


@requires(Role.ADJUDICATOR)
@require_safe
def rejected(request: Request, pk: int) -> HttpResponseBase:
    return rejected_file(f"audit-{pk}-rejected", get_object_or_404(Audit, pk=pk).rejected)


@requires(Role.ADMIN)
@require_POST
def close(request: Request, pk: int) -> HttpResponse:
    close_audit(get_object_or_404(Audit, pk=pk))
    messages.success(request, _("The audit is closed. Its unanswered pairs have left the queue."))
    return redirect("audit", pk)
