from dataclasses import asdict

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from annotation.gold.importing import LANE, gold_imports, import_gold
from annotation.gold.releases import find_release
from annotation.views.gold.forms import ImportForm
from annotation.views.rejections import rejected_file
from annotation.views.watching import polled
from lead_site.models import Role
from lead_site.security import Request, requires
from matching import uploads
from matching.errors import Refused, Rejected
from matching.jobs import submit
from matching.models import Job


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def upload(request: Request) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if form.is_valid():
        try:
            arguments = {"about": asdict(form.about()), "adopt": form.cleaned_data["adopt"]}
            arguments["files"] = uploads.store([form.cleaned_data["file"]])
        except Refused as refusal:
            form.add_error(None, str(refusal))
        except OSError as fault:
            form.add_error(None, _("The server could not keep the files: %s.") % fault.strerror)
        else:
            job = submit(import_gold, arguments, lane=LANE, requested_by=request.user.username)
            return redirect("gold_import", job.pk)
    return render(request, "gold/import.html", {"form": form})


@requires(Role.ADMIN)
@require_safe
def detail(request: Request, pk: int) -> HttpResponse:
    job = get_object_or_404(gold_imports(), pk=pk)
    if request.htmx:
        return polled(request, job)
    if job.state in (Job.State.FAILED, Job.State.CANCELLED):
        about = job.arguments["about"]
        form = ImportForm(initial=about | {"creators": "\n".join(about["creators"]), "adopt": job.arguments["adopt"]})
        return render(request, "gold/import.html", {"form": form, "error": job.error or job.get_state_display()})
    release = find_release(job.result["name"]) if job.result else None
    if release and not _rejections(job):
        return redirect("release", release.pk)
    return render(request, "gold/importing.html", {"job": job, "release": release})


@requires(Role.ADMIN)
@require_safe
def rejected(request: Request, pk: int) -> HttpResponseBase:
    return rejected_file("rejected", _rejections(get_object_or_404(gold_imports(), pk=pk)))


def _rejections(job: Job) -> list[Rejected]:
    return job.result["rejected"] if job.result else []
