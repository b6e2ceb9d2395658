"""Starting a run, and what it decided."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from annotation.views.office.jobs import jobs_of, listed, to_page_of
from annotation.views.office.run_form import RunForm
from annotation.views.watching import polled
from lead_site.models import Role
from lead_site.security import Request, requires
from matching.jobs.board import name_of
from matching.linking import start_unless_under_way
from matching.llm.reasons import write_reasons
from matching.llm.server import is_configured
from matching.models import Academic, Job, Run, Source
from matching.papers.reading import default_source, paper_counts


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def listing(request: Request) -> HttpResponse:
    given = request.POST if request.method == "POST" else None
    form = RunForm(given, initial={"source": request.GET.get("source") or default_source()})
    if form.is_valid():
        return to_page_of(_start(request, form))
    context = {
        "form": form,
        "has_academics": Academic.objects.exists(),
        "has_papers": bool(paper_counts()),
        "has_llm": is_configured(),
        "current": [Run.objects.current(source) for source in Source.values],
    }
    return render(request, "office/runs.html", context | listed(request, jobs_of("run").select_related("run")))


def _start(request: Request, form: RunForm) -> Job:
    job, started = start_unless_under_way(form.cleaned_data["source"], form.options(), request.user.username)
    if not started:
        messages.warning(request, _("This run is still under way. To start another, cancel it or let it end."))
    return job


@requires(Role.ADMIN)
@require_safe
def detail(request: Request, pk: int) -> HttpResponse:
    job = get_object_or_404(jobs_of("run"), pk=pk)
    if request.htmx:
        return polled(request, job)
    run, source = Run.objects.filter(job=job).first(), Source(job.arguments["source"])
    with_llm = "llm" in run.summary if run and run.summary else is_configured()
    context = {
        "job": job,
        "source": source,
        "parameters": RunForm.describe(job.arguments["options"], with_llm=with_llm),
    }
    if run and job.state == Job.State.DONE:
        reasons = Job.objects.filter(function=name_of(write_reasons), arguments__run_id=run.pk)
        context |= {
            "run": run,
            "summary": run.summary,
            "is_current": run == Run.objects.current(source),
            "seeds": _seeds(run.summary),
            "expected_error": 100 * run.summary["expected_error"] if "expected_error" in run.summary else None,
            "reasons": reasons.order_by("pk").last(),
        }
    return render(request, "office/run.html", context)


def _seeds(summary: dict[str, Any]) -> list[tuple[str, int, bool]]:
    """Each field, its seeds and whether they were too few. Those that need seeds most come first."""
    thin = set(summary.get("thin_fields", ()))
    seeds = dict.fromkeys(thin, 0) | summary.get("seeds_per_field", {})
    return [(field, seeds[field], field in thin) for field in sorted(seeds, key=lambda field: (seeds[field], field))]
