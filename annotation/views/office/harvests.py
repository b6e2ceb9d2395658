"""Keys, what they allow, what a harvest will cost, and the harvest."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from annotation.views.office.forms import HarvestForm
from annotation.views.office.jobs import jobs_of, listed, to_page_of
from annotation.views.watching import polled
from lead_site.models import Role
from lead_site.security import Request, requires
from matching.errors import Refused
from matching.harvest.entitlement import describe_entitlement
from matching.harvest.estimate import estimate_harvest
from matching.harvest.job import start_harvest
from matching.harvest.keys import VARIABLES, key_origins, save_keys
from matching.models import Source
from matching.papers.reading import default_source, paper_counts


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def listing(request: Request) -> HttpResponse:
    origins = key_origins()
    usual = default_source() if paper_counts() else Source.SCOPUS if origins["scopus"] else Source.OPENALEX
    form = (
        HarvestForm(request.POST, request.FILES) if request.method == "POST" else HarvestForm(initial={"source": usual})
    )
    if form.is_valid():
        try:
            job = start_harvest(form.arguments, request.user.username)
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            if form.rejected:
                left_out = _(
                    "Rows of the file of pairs that were left out: %(rows)d. The first is row %(row)d: %(reason)s"
                )
                messages.warning(request, left_out % {"rows": len(form.rejected), **form.rejected[0]})
            return to_page_of(job)
    labels = {"scopus": _("Scopus key"), "scopus_token": _("Scopus institutional token"), "openalex": _("OpenAlex key")}
    keys = [(name, labels[name], origin, VARIABLES[name]) for name, origin in origins.items()]
    context = {"form": form, "keys": keys, "sources": Source.choices}
    return render(request, "office/harvests.html", context | listed(request, jobs_of("harvest")))


@requires(Role.ADMIN)
@require_POST
def estimate(request: Request) -> HttpResponse:
    form = HarvestForm(request.POST, request.FILES)
    found = estimate_harvest(form.arguments) if form.is_valid() else None
    return render(request, "office/estimate.html", {"form": form, "estimate": found})


@requires(Role.ADMIN)
@sensitive_post_parameters()
@require_POST
def keys(request: Request) -> HttpResponse:
    """No form is bound to a key, so no page can repeat one."""
    changes = {name: typed for name in VARIABLES if (typed := request.POST.get(name, "").strip())}
    if (removed := request.POST.get("remove")) in VARIABLES:
        changes = {removed: ""}
    try:
        save_keys(**changes)
    except Refused as refusal:
        messages.error(request, str(refusal))
    else:
        if changes:
            messages.success(request, _("The key is removed.") if removed else _("Saved. A key is never shown again."))
    return redirect("harvests")


@requires(Role.ADMIN)
@require_POST
def entitlement(request: Request) -> HttpResponse:
    if (source := request.POST.get("source", "")) not in Source.values:
        raise Http404
    return render(request, "office/entitlement.html", {"source": Source(source), **describe_entitlement(source)})


@requires(Role.ADMIN)
@require_safe
def detail(request: Request, pk: int) -> HttpResponse:
    job = get_object_or_404(jobs_of("harvest"), pk=pk)
    if request.htmx:
        return polled(request, job)
    return render(
        request, "office/harvest.html", {"job": job, "result": job.result, "source": Source(job.arguments["source"])}
    )
