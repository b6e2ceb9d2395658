from collections.abc import Iterator

from django.contrib import messages
from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_safe

from annotation.gold.exports import FORMATS, release_bytes
from annotation.gold.links import LinkTable
from annotation.gold.package import file_stem
from annotation.models import Release
from annotation.views.attachments import attachment
from lead_site.models import Role
from lead_site.security import Request, requires
from matching.errors import Refused
from matching.models import Source
from matching.papers.reading import default_source
from matching.spreadsheets import TABLE_FORMATS


@requires(Role.ADMIN)
@require_safe
def release(request: Request, pk: int) -> HttpResponseBase:
    found, extension = get_object_or_404(Release, pk=pk), _format(request, FORMATS)
    content = release_bytes(found, extension, real_names=request.GET.get("names") == "real")
    return _download(request, file_stem(found), extension, content)


@requires(Role.ADMIN)
@require_safe
def links(request: Request) -> HttpResponseBase:
    source, extension = request.GET.get("source") or default_source(), _format(request, TABLE_FORMATS)
    if source not in Source.values:
        raise Http404
    return _download(request, f"links-{source}", extension, LinkTable(source).content(extension))


def _download(request: Request, stem: str, extension: str, content: Iterator[bytes]) -> HttpResponseBase:
    try:
        return attachment(stem, extension, content)
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect("releases")


def _format(request: Request, formats: tuple[str, ...]) -> str:
    extension = "." + request.GET.get("format", "tsv")
    if extension not in formats:
        raise Http404
    return extension
