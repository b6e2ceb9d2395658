from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from annotation.evaluation import report
from annotation.evaluation.job import evaluations, start_evaluation
from annotation.evaluation.plots import plots
from annotation.models import Release
from annotation.views.gold.forms import EvaluationForm
from annotation.views.paging import page_of
from annotation.views.watching import polled
from lead_site.models import Role
from lead_site.security import Request, requires
from matching.jobs import cancel
from matching.llm.server import is_configured

PAGE_SIZE = 20


@requires(Role.VIEWER)
@require_safe
def listing(request: Request) -> HttpResponse:
    page = page_of(request, evaluations(), PAGE_SIZE)
    rows = [(job, report.headline(job.result) if job.result else []) for job in page]
    return render(request, "gold/evaluations.html", {"page": page, "rows": rows, "has_gold": Release.objects.exists()})


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def new(request: Request) -> HttpResponse:
    given = request.POST if request.method == "POST" else None
    form = EvaluationForm(given, initial={"release": request.GET.get("release")})
    if form.is_valid():
        return redirect("evaluation", start_evaluation(form.arguments(), request.user.username).pk)
    return render(request, "gold/new_evaluation.html", {"form": form, "has_llm": is_configured()})


@requires(Role.VIEWER)
@require_safe
def detail(request: Request, pk: int) -> HttpResponse:
    job = get_object_or_404(evaluations(), pk=pk)
    if request.htmx:
        return polled(request, job)
    context: dict[str, object] = {"job": job}
    if result := job.result:
        context |= {part.__name__: list(part(result)) for part in (report.facts, report.warnings, report.tables, plots)}
    return render(request, "gold/evaluation.html", context)


@requires(Role.ADMIN)
@require_POST
def stop(request: Request, pk: int) -> HttpResponse:
    cancel(get_object_or_404(evaluations(), pk=pk))
    return redirect("evaluation", pk)
