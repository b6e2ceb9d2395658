"""Are these two the same person? Answering the registry's questions, merging and splitting."""

from typing import NamedTuple

from django.contrib import messages
from django.db.models import Prefetch, prefetch_related_objects
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST

from annotation.blinding import links_in_view
from annotation.dossier.academics import namesakes_of, search_academics
from annotation.dossier.summaries import Place, summaries_of
from annotation.views.paging import page_of
from annotation.views.parameters import numbers, text
from lead_site.models import Role, User
from lead_site.security import Request, requires
from matching.errors import Refused
from matching.models import Academic, CareerQuestion, Position, Profile
from matching.registry.corrections import keep_apart, merge_academics, split_academic
from matching.registry.stored import questions_about


class Career(NamedTuple):
    person: Academic
    profiles: list[tuple[Profile, list[Place]]]  # where its papers come from tells whether the person has moved
    universities: set[str]


def _careers(user: User, people: list[Academic]) -> dict[int, Career]:
    positions = Position.objects.defer("columns").order_by("-year", "pk")
    links = links_in_view(user).filter(whole=True).select_related("profile").order_by("pk")
    prefetch_related_objects(people, Prefetch("positions", positions), Prefetch("links", links))
    profiles = [link.profile for person in people for link in person.links.all()]
    summaries = {
        source: summaries_of(source, {profile.author_id for profile in profiles if profile.source == source}, titles=0)
        for source in {profile.source for profile in profiles}
    }
    places = {profile: summaries[profile.source][profile.author_id].places for profile in profiles}
    return {
        person.pk: Career(
            person,
            [(link.profile, places[link.profile]) for link in person.links.all()],
            {position.university for position in person.positions.all()},
        )
        for person in people
    }


@requires(Role.CURATOR)
@require_http_methods(["GET", "POST"])
def questions(request: Request) -> HttpResponse:
    if request.method == "POST":
        _answer(request)
        return redirect(request.get_full_path())
    about = Academic.objects.filter(uid=text(request.GET, "about")).first()
    waiting = (questions_about(about) if about else CareerQuestion.objects).filter(answered=False)
    page = page_of(request, waiting.select_related("first", "second").order_by("pk"), 10)
    careers = _careers(request.user, [person for question in page for person in (question.first, question.second)])
    pairs = [(question, careers[question.first_id], careers[question.second_id]) for question in page]
    return render(request, "workspace/careers.html", {"page": page, "pairs": pairs})


def _answer(request: Request) -> None:
    question = CareerQuestion.objects.filter(pk__in=numbers(request.POST, "question"), answered=False).first()
    try:
        if question is None:
            raise Refused(_("This question has been answered meanwhile."))
        if request.POST.get("answer") == "same":
            merge_academics(question.first, question.second)
            messages.success(request, _("%(academic)s is now one person.") % {"academic": question.first})
        elif request.POST.get("answer") == "apart":
            keep_apart(question)
            messages.success(request, _("The two named %(academic)s stay apart.") % {"academic": question.first})
    except Refused as refusal:
        messages.error(request, str(refusal))


@requires(Role.ADJUDICATOR)
@require_http_methods(["GET", "POST"])
def merge(request: Request, uid: str) -> HttpResponse:
    kept = get_object_or_404(Academic, uid=uid)
    if request.method == "POST":
        try:
            merge_academics(kept, get_object_or_404(Academic, uid=text(request.POST, "other")))
        except Refused as refusal:
            messages.error(request, str(refusal))
        else:
            messages.success(request, _("%(academic)s is now one person.") % {"academic": kept})
        return redirect("academic", kept.uid)
    query = text(request.GET, "q")
    everyone = Academic.objects.present().exclude(pk=kept.pk)
    links = links_in_view(request.user)
    others = list((search_academics(everyone, query, links) if query else namesakes_of(kept))[:10])
    own, *careers = _careers(request.user, [kept, *others]).values()
    context = {"own": own, "others": careers, "query": query}
    return render(request, "workspace/merge.html", context)


@requires(Role.ADJUDICATOR)
@require_POST
def split(request: Request, uid: str) -> HttpResponse:
    original = get_object_or_404(Academic, uid=uid)
    try:
        new = split_academic(original, numbers(request.POST, "position"))
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect("academic", original.uid)
    messages.success(request, _("These positions are now another academic’s, whose page this is."))
    return redirect("academic", new.uid)
