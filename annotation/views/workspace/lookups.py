"""What the review screen fetches on request: a profile's papers, and profiles that no run proposed."""

from collections import defaultdict
from typing import Any
from urllib.parse import urlencode

from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_http_methods

from annotation.blinding import blind_purpose, links_in_view
from annotation.dossier.papers import entries_by_group
from annotation.dossier.profiles import find_profiles, ids_in
from annotation.models import Case
from annotation.sheets import show
from annotation.views.parameters import numbers, text
from annotation.views.workspace.review import find_case
from annotation.views.workspace.screen import Visit
from lead_site.models import Role
from lead_site.security import Request, requires
from matching.errors import Refused
from matching.models import Source
from matching.profiles import profile_ids


@requires(Role.CURATOR)
@require_GET
def papers(request: Request, pk: int) -> HttpResponse:
    case = find_case(pk)
    wanted = numbers(request.GET, "profile")
    sheet = show(case, request.user, extra=wanted)
    column = next((column for column in sheet.columns if column.profile.pk in wanted), None)
    if column is None:
        raise Http404
    context = {"academic": case.academic, "profile": column.profile, "groups": entries_by_group(column)}
    return render(request, "workspace/papers.html", context)


@requires(Role.CURATOR)
@require_http_methods(["GET", "POST"])
def search(request: Request, pk: int) -> HttpResponse:
    """Lists profiles; posting one adds it to the case's columns, which decides nothing yet."""
    case = find_case(pk)
    visit = Visit.of(request, case.source)
    if request.method == "GET":
        return render(request, "workspace/hits.html", _hits(visit, case))
    extra = numbers(request.GET, "add")
    try:
        (added,) = profile_ids(case.source, ids_in(case.source, text(request.POST, "author_id"))[:1]).values()
    except Refused as refusal:
        return visit.show(case, extra=extra, refusal=refusal)
    return visit.show(case, extra=[*extra, added], added=added)


def _hits(visit: Visit, case: Case) -> dict[str, Any]:
    request = visit.request
    context: dict[str, Any] = {
        "action": visit.address("case_search", case.pk, add=numbers(request.GET, "add")),
        "source": case.get_source_display(),
        "elsewhere": _search_address(case),
    }
    try:
        hits = find_profiles(case.source, text(request.GET, "q"), case.academic, request.GET.getlist("shown"))
    except Refused as refusal:
        return context | {"refusal": refusal}
    blind = bool(blind_purpose(request.user, case))
    owners = defaultdict(list)
    links = links_in_view(request.user, blind=blind).filter(
        profile__source=case.source, profile__author_id__in=[hit.author_id for hit in hits]
    )
    for link in links.exclude(academic=case.academic).select_related("academic", "profile"):
        owners[link.profile.author_id].append(link.academic)
    return context | {"hits": [(hit, owners[hit.author_id]) for hit in hits]}


def _search_address(case: Case) -> str:
    person = case.academic
    if case.source == Source.OPENALEX:
        return "https://openalex.org/authors?" + urlencode({"filter": f"default.search:{person}"})
    return "https://www.scopus.com/results/authorNamesList.uri?" + urlencode(
        {"st1": person.surname, "st2": person.given}
    )
