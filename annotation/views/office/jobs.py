"""What the pages of imports, harvests and runs share."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from annotation.views.paging import page_of
from lead_site.models import Role
from lead_site.security import Request, requires
from matching.harvest.job import harvest
from matching.jobs import cancel, retry
from matching.jobs.board import name_of
from matching.linking import link, link_pairs
from matching.models import Job
from matching.papers.writing import import_papers
from matching.previews import preview_papers, preview_registry
from matching.registry.importing import import_registry

PAGE_SIZE = 20
# A job's function → the name of its page's URL
PAGES = {
    name_of(preview_registry): "preview",
    name_of(preview_papers): "preview",
    name_of(import_registry): "import",
    name_of(import_papers): "import",
    name_of(link): "run",
    name_of(link_pairs): "run",
    name_of(harvest): "harvest",
}


def jobs_of(page: str) -> QuerySet[Job]:
    functions = [function for function, its_page in PAGES.items() if its_page == page]
    return Job.objects.filter(function__in=functions, parent=None).order_by("-pk")


def listed(request: Request, jobs: QuerySet[Job]) -> dict[str, Any]:
    page = page_of(request, jobs.defer("result"), PAGE_SIZE)
    return {"page": page, "any_open": any(job.is_open for job in page)}


def to_page_of(job: Job) -> HttpResponse:
    return redirect(PAGES[job.function], job.pk)


@requires(Role.ADMIN)
@require_POST
def stop(request: Request, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=pk, function__in=PAGES)
    cancel(job)
    return to_page_of(job)


@requires(Role.ADMIN)
@require_POST
def resume(request: Request, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=pk, function__in=PAGES)
    retry(job)
    return to_page_of(job)
