"""Two academics turn out to be one, or one to be two. Later imports leave what a curator has settled as it is."""

from collections.abc import Collection

from django.db.models import Model, QuerySet
from django.utils.translation import gettext as _

from matching.errors import Refused
from matching.links import changing_links, refresh_links
from matching.models import (
    Academic,
    Candidate,
    CareerQuestion,
    Doubt,
    Link,
    Nomination,
    Position,
    Profile,
    RegistryId,
    Run,
    Search,
    Source,
)
from matching.registry import stored
from matching.registry.careers import latest_first, summary
from matching.signals import academic_split, academics_merged


def merge_academics(kept: Academic, gone: Academic, *, settle: bool = True) -> None:
    """Everything of `gone` becomes `kept`'s, and its id points there.

    An import passes `settle=False`: its merge is open to later evidence, and it sees to the questions itself.
    """
    with changing_links():
        if kept.pk == gone.pk:
            raise Refused(_("An academic cannot be merged with themselves."))
        _require_present(kept.pk, gone.pk)
        profiles = _profiles_of(gone)
        Position.objects.filter(academic=gone).update(academic=kept)
        _hand_over(RegistryId.objects.all(), gone, kept, "profile")
        _hand_over(Nomination.objects.all(), gone, kept, "profile")
        _hand_over(Search.objects.all(), gone, kept, "source")
        for reason in Doubt.Reason:
            _hand_over(Doubt.objects.filter(reason=reason), gone, kept, "profile")
        for candidates in _current_candidates():
            _hand_over(candidates, gone, kept, "profile")
        for question in stored.questions_about(gone):
            others = {question.first_id, question.second_id} - {gone.pk, kept.pk}
            question.delete()
            if question.answered and others:
                _record_apart(kept.pk, others.pop())
        Academic.objects.filter(pk=gone.pk).update(merged_into=kept)
        Academic.objects.filter(merged_into=gone).update(merged_into=kept)
        if settle:
            _settle(kept.pk)
            stored.review_questions([kept.pk])
        stored.summarise([kept.pk])
        kept.refresh_from_db()
        gone.refresh_from_db()
        academics_merged.send(Academic, kept=kept, gone=gone)
        _refresh(profiles, kept, gone)


def split_academic(original: Academic, positions: Collection[int], *, settle: bool = True) -> Academic:
    """A new academic takes these positions and the ids that their rows gave."""
    with changing_links():
        _require_present(original.pk)
        career = stored.entries_of([original.pk])[original.pk]
        leaving = [entry for entry in career if entry.pk in positions]
        if len(leaving) != len(set(positions)):
            raise Refused(_("A chosen position is not this academic's."))
        if not 0 < len(leaving) < len(career):
            raise Refused(_("Choose some of the positions, and leave at least one."))
        profiles = _profiles_of(original)
        new = Academic.objects.get(pk=stored.insert_academics([summary(leaving)])[0])
        Position.objects.filter(pk__in=positions).update(academic=new)
        for entry in leaving:
            entry.academic = new.pk
        stored.add_registry_ids(leaving)
        staying = {known for entry in career if entry.academic == original.pk for known in entry.ids}
        for source, _colon, author_id in (i.partition(":") for entry in leaving for i in entry.ids if i not in staying):
            original.registry_ids.filter(profile__source=source, profile__author_id=author_id).delete()
        # A run decided by the latest position's field, so its decisions go where that position goes.
        if latest_first(career)[0] in leaving:
            for candidates in _current_candidates():
                _hand_over(candidates, original, new, "profile")
        if settle:
            _settle(original.pk, new.pk)
            _record_apart(original.pk, new.pk)
            stored.review_questions([original.pk, new.pk])
        stored.summarise([original.pk])
        original.refresh_from_db()
        academic_split.send(Academic, original=original, new=new)
        _refresh(profiles, original, new)
        return new


def keep_apart(question: CareerQuestion) -> None:
    """Answers a question with: two people. The other answer is `merge_academics`."""
    with changing_links():
        pair = question.first_id, question.second_id
        _require_present(*pair)
        _settle(*pair)
        _record_apart(*pair)


def _require_present(*academics: int) -> None:
    if Academic.objects.present().filter(pk__in=academics).count() < len(academics):
        raise Refused(_("This academic has already been merged into another."))


def _settle(*academics: int) -> None:
    Position.objects.filter(academic__in=academics).update(settled=True)


def _record_apart(one: int, other: int) -> None:
    CareerQuestion.objects.update_or_create(
        first_id=min(one, other), second_id=max(one, other), defaults={"answered": True}
    )


def _current_candidates() -> list[QuerySet[Candidate]]:
    return [Candidate.objects.filter(run=run) for run in map(Run.objects.current, Source.values) if run]


def _hand_over(rows: QuerySet[Model], giver: Academic, taker: Academic, about: str) -> None:
    """Where both have a row about the same thing, the taker's stands."""
    had = list(rows.filter(academic=taker).values_list(about, flat=True))
    rows.filter(academic=giver, **{f"{about}__in": had}).delete()
    rows.filter(academic=giver).update(academic=taker)


def _profiles_of(academic: Academic) -> set[int]:
    tables = (RegistryId.objects, Link.objects, Doubt.objects, Candidate.objects)
    return {pk for table in tables for pk in table.filter(academic=academic).values_list("profile", flat=True)}


def _refresh(profiles: set[int], *academics: Academic) -> None:
    for source in Source.values:
        own = Profile.objects.filter(pk__in=profiles, source=source).values_list("pk", flat=True)
        refresh_links(source, set(own), academics=[academic.pk for academic in academics])
