"""From an upload, through its preview, to an import and what came of it."""

from pathlib import Path

from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect

from annotation.views.office.forms import GapsForm
from annotation.views.office.jobs import jobs_of, listed, to_page_of
from annotation.views.rejections import rejected_file
from annotation.views.watching import polled
from lead_site.models import Role
from lead_site.security import Request, requires
from matching import uploads
from matching.database import exclusively
from matching.jobs import submit
from matching.models import Academic, Job
from matching.papers.reading import paper_counts
from matching.papers.writing import import_papers
from matching.previews import preview_papers, preview_registry
from matching.registry.entries import read_registry_tables
from matching.registry.importing import LANE, import_registry
from matching.registry.universities import UNIVERSITIES

State = Job.State
PREVIEWS = {"registry": preview_registry, "papers": preview_papers}


@requires(Role.ADMIN)
@require_safe
def listing(request: Request) -> HttpResponse:
    uploads.sweep()
    latest = filter(None, (uploads.jobs_on(folder).first() for folder in uploads.folders()))
    context = {
        "unfinished": sorted((job for job in latest if job.kind.startswith("preview")), key=lambda job: -job.pk),
        "most_files": settings.DATA_UPLOAD_MAX_NUMBER_FILES,
        "days_kept": uploads.DAYS_KEPT,
    }
    return render(request, "office/imports.html", context | listed(request, jobs_of("import")))


@requires(Role.ADMIN)
@require_POST
def upload(request: Request) -> HttpResponse:
    address, reader = reverse("imports"), PREVIEWS.get(request.POST.get("kind", ""))
    if not (reader and (files := request.FILES.getlist("files"))):
        messages.error(request, _("Choose at least one file."))
    else:
        try:
            job = submit(reader, {"files": uploads.store(files)}, requested_by=request.user.username)
            address = reverse("preview", args=[job.pk])
        except OSError as fault:
            messages.error(request, _("The server could not keep the files: %s.") % fault.strerror)
    return HttpResponseClientRedirect(address) if request.htmx else redirect(address)


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def preview(request: Request, pk: int) -> HttpResponse:
    job = get_object_or_404(jobs_of("preview"), pk=pk)
    if request.htmx:
        return polled(request, job)
    if begun := _import_of(job):
        return to_page_of(begun)
    if not _is_kept(job):
        messages.warning(request, _("Those files are no longer kept. Upload them again."))
        return redirect("imports")
    form = GapsForm(request.POST if request.method == "POST" else None, job.result or {}, job.arguments.get("supplied"))
    if job.state == State.DONE and form.is_valid():
        return to_page_of(_go_on(request, job, form))
    context = {"job": job, "result": job.result, "form": form, "universities": UNIVERSITIES}
    return render(request, "office/preview.html", context)


def _go_on(request: Request, previewed: Job, form: GapsForm) -> Job:
    arguments, by = previewed.arguments, request.user.username
    with exclusively("uploads"):  # A doubled click imports once.
        if begun := _import_of(previewed):
            return begun
        if previewed.kind == preview_papers.__name__:
            return submit(import_papers, arguments, requested_by=by)
        arguments = arguments | {"supplied": form.supplied()}
        # An import cannot be taken back, so a name that may be mistyped is shown first.
        if "again" in request.POST or form.has_new_unknown_university():
            return submit(preview_registry, arguments, requested_by=by)
        return submit(import_registry, arguments, lane=LANE, requested_by=by)


def _import_of(previewed: Job) -> Job | None:
    folder = uploads.folder_of(previewed.arguments["files"])
    imports = jobs_of("import").filter(state__in=(*Job.OPEN, State.DONE))
    return (uploads.jobs_on(folder) & imports).first() if folder else None


def _is_kept(job: Job) -> bool:
    folder = uploads.folder_of(job.arguments["files"])
    return folder is not None and folder.exists()


@requires(Role.ADMIN)
@require_POST
def discard(request: Request, pk: int) -> HttpResponse:
    if folder := uploads.folder_of(get_object_or_404(jobs_of("preview"), pk=pk).arguments["files"]):
        uploads.discard(folder)
    return redirect("imports")


@requires(Role.ADMIN)
@require_safe
def detail(request: Request, pk: int) -> HttpResponse:
    job = get_object_or_404(jobs_of("import"), pk=pk)
    if request.htmx:
        return polled(request, job)
    uploads.sweep()
    context = {"job": job, "result": job.result, "papers": paper_counts(), "has_academics": Academic.objects.exists()}
    return render(request, "office/import.html", context)


@requires(Role.ADMIN)
@require_safe
def rejected(request: Request, pk: int) -> HttpResponseBase:
    job = get_object_or_404(jobs_of("import") | jobs_of("preview"), pk=pk)
    if not job.result:
        raise Http404
    files = job.arguments["files"] if job.kind.endswith("registry") and _is_kept(job) else []
    tables = (table for path, name in files for table in read_registry_tables(Path(path), name))
    return rejected_file(f"rejected-{pk}", job.result["rejected"], tables)
