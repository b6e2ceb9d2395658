"""Finding an academic, and everything that is known about one."""

from typing import Any

from django.db.models import Prefetch
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_POST

from annotation.blinding import is_hidden, links_in_view
from annotation.cases import case_for
from annotation.dossier.academics import search_academics
from annotation.dossier.comparison import Comparison
from annotation.dossier.papers import entries_of
from annotation.models import Case
from annotation.queue import Queue
from annotation.sheets import Column, show
from annotation.views.paging import page_of
from annotation.views.parameters import text
from annotation.views.workspace.filters import address, place_choices
from lead_site.models import Role, User
from lead_site.security import Request, requires
from matching.models import Academic, CareerQuestion, Link, Profile, Source
from matching.papers.reading import default_source
from matching.registry.stored import questions_about
from matching.sources.paper import paper_key


@requires(Role.VIEWER)
@require_GET
def academics(request: Request) -> HttpResponse:
    chosen = {name: text(request.GET, name) for name in ("university", "area")}
    query = text(request.GET, "q")
    found = Academic.objects.present().filter(**{name: value for name, value in chosen.items() if value})
    links = links_in_view(request.user)
    shown = search_academics(found, query, links).prefetch_related(
        Prefetch("links", links.select_related("profile").order_by("pk")),
        Prefetch("cases", Case.objects.filter(~is_hidden(request.user))),
    )
    context = {
        "page": page_of(request, shown),
        "query": query,
        "chosen": chosen,
        "narrowed": bool(query or any(chosen.values())),
        "questions": CareerQuestion.objects.filter(answered=False).count(),
    }
    return render(request, "workspace/academics.html", context | place_choices())


@requires(Role.VIEWER)
@require_GET
def academic(request: Request, uid: str) -> HttpResponse:
    person = get_object_or_404(Academic, uid=uid)
    if person.merged_into:
        return redirect("academic", person.merged_into.uid)
    cases = {case.source: case for case in person.cases.all()}
    links = list(person.links.select_related("profile"))
    sources = {*cases, *(link.profile.source for link in links)} or {default_source()}
    context = {
        "academic": person,
        "positions": person.positions.defer("columns").order_by("-year", "pk"),
        "questions": questions_about(person).filter(answered=False).count(),
        "sections": [
            _section(request.user, person, source, cases.get(source), links) for source in Source if source in sources
        ],
    }
    return render(request, "workspace/academic.html", context)


def _section(user: User, person: Academic, source: Source, case: Case | None, links: list[Link]) -> dict[str, Any]:
    if sheet := show(case, user) if case else None:
        comparison = Comparison(user, person, source, sheet.columns, sheet.history, blind=sheet.blind)
    else:
        columns = [Column(link.profile, link=link) for link in links if link.profile.source == source]
        comparison = Comparison(user, person, source, columns)
    unticked = [(portrait, None) for portrait in comparison.portraits]
    return {"source": source, "sheet": sheet, "comparison": comparison, "columns": unticked}


@requires(Role.VIEWER)
@require_GET
def papers(request: Request, uid: str, pk: int) -> HttpResponse:
    person, profile = get_object_or_404(Academic, uid=uid), get_object_or_404(Profile, pk=pk)
    link = person.links.filter(~is_hidden(request.user), profile=profile, whole=False).first()
    context = {
        "academic": person,
        "profile": profile,
        "page": page_of(request, entries_of(profile), 100),
        "theirs": {str(paper_key(profile.source, paper)) for paper in link.papers} if link else None,
    }
    return render(request, "workspace/profile.html", context)


@requires(Role.CURATOR)
@require_POST
def correct(request: Request, uid: str) -> HttpResponse:
    """Opens the academic's case, whether or not it is in a queue."""
    if (source := text(request.POST, "source")) not in Source.values:
        raise Http404
    case = case_for(get_object_or_404(Academic, uid=uid), source)
    return redirect(address("case", Queue(source), case.pk, single=1))
