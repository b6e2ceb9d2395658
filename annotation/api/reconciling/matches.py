"""Which linked profiles a name can mean, and whether it can mean only one."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from django.db.models import Q, QuerySet

from annotation.dossier.academics import search_academics
from annotation.models import Case
from matching.database import chunks
from matching.models import Academic, Link, Position, Source
from matching.registry.fields import resolve
from matching.registry.names import Fit, NameIndex, fold
from matching.registry.universities import universities_at, universities_in, university_key
from matching.sources.paper import CLUSTER_PREFIX, is_cluster

MOST_WORDS = 8
TITLES = re.compile(r"^\W*((prof|dott|dr|ing|avv|arch)\b(\.?ssa\b)?\W*)+", re.IGNORECASE)
NAME_SCORES = {Fit.EXACT: 80, Fit.FIRST_NAME: 70, Fit.SWAPPED: 60, Fit.PART_OF_SURNAME: 50, Fit.INITIALS: 40}
LOOSE_SCORE, CONTRADICTION, AGREEMENT = 30, 25, 10
IN_QUESTION = (Case.State.OPEN, Case.State.SECOND, Case.State.DISPUTED, Case.State.UNSURE)


class Post(NamedTuple):
    university: str
    second_university: str
    field: str
    discipline: str
    alternatives: list[str]


class Question(NamedTuple):
    name: str
    properties: Mapping[str, Sequence[str]]  # any one of a property's values may hold


class Found(NamedTuple):
    link: Link
    fit: Fit
    score: int
    sure: bool


def _at_university(text: str, post: Post) -> bool | None:
    # "Milano" is the registry's name for one university, and most people's for a city that has several.
    meant = {university_key(text), *universities_in(text), *universities_at(text)}
    return not meant.isdisjoint(filter(None, post[:2])) if post.university else None


def _in_field(text: str, post: Post) -> bool | None:
    if not post.field:
        return None
    held = (post.field, *post.alternatives)
    if re.fullmatch(r"\d\d?(/[A-Za-z])?", text):  # an area or a group
        return any(field.lstrip("0").startswith(f"{text.upper().lstrip('0')}{'/' * text.isdigit()}") for field in held)
    meant = resolve(text)
    return not {meant.field, *meant.alternatives}.isdisjoint(held) or meant.discipline == post.discipline != ""


# Each says whether a position agrees with a value, or None where the registry is silent.
PROPERTIES: dict[str, Callable[[str, Post], bool | None]] = {"university": _at_university, "field": _in_field}


def offered_links(source: str) -> QuerySet[Link]:
    """Without the groups of papers that LEAD has made, which have no id in the source."""
    # Asked this way round, the database goes by the few academics and not by the source.
    others = Q(profile__source__in=set(Source.values) - {source})
    links = Link.objects.exclude(others | Q(profile__author_id__startswith=CLUSTER_PREFIX))
    return links.select_related("academic", "profile").order_by("pk")


def links_to(source: str, author_ids: Iterable[str]) -> QuerySet[Link]:
    return offered_links(source).filter(profile__source=source, profile__author_id__in=author_ids)


def reconcile(source: str, questions: Sequence[Question]) -> list[list[Found]]:
    """For each question the profiles, best first. At most the first is `sure`."""
    registry = _registry(tuple(Academic.objects.present().order_by("pk").values_list("pk", "given", "surname")))
    fits = [registry.fitting(question.name) for question in questions]
    facts = _Facts(source, set().union(*fits))
    return [facts.answer(question, its_fits) for question, its_fits in zip(questions, fits, strict=True)]


class _Registry:
    def __init__(self, people: Sequence[tuple[int, str, str]]) -> None:
        self.academics = [pk for pk, _, _ in people]
        self.names = NameIndex([(given, surname) for _, given, surname in people])

    def fitting(self, name: str) -> dict[int, Fit]:
        if re.search(r"\d", name):
            found = search_academics(Academic.objects.present(), name, Link.objects.all())
            return dict.fromkeys(found.values_list("pk", flat=True), Fit.EXACT)
        fits = (found for reading in _readings(name) for found in self.names.find(*reading))
        return {self.academics[place]: fit for place, fit in sorted(fits)}


# Keyed by the names themselves, so that no import, merge or correction can leave it stale.
_registry = lru_cache(maxsize=1)(_Registry)


def _readings(name: str) -> Iterator[tuple[str, str]]:
    """Given name and surname, wherever the name is cut and whichever comes first."""
    words = [word for word in re.split(r"[\s,;]+|(?<=\.)", TITLES.sub("", name)) if fold(word)]
    for cut in range(1, len(words) if len(words) <= MOST_WORDS else 0):
        first, last = " ".join(words[:cut]), " ".join(words[cut:])
        yield from ((first, last), (last, first))


class _Facts:
    def __init__(self, source: str, academics: set[int]) -> None:
        self.posts: dict[int, list[Post]] = defaultdict(list)
        self.links: dict[int, list[Link]] = defaultdict(list)
        self.in_question: set[int] = set()
        for chunk in chunks(academics):
            for academic, *post in Position.objects.filter(academic__in=chunk).values_list("academic", *Post._fields):
                self.posts[academic].append(Post._make(post))
            # The source is picked out here, so that the database goes by the few academics.
            for link in Link.objects.filter(academic__in=chunk).select_related("academic", "profile").order_by("pk"):
                if link.profile.source == source:
                    self.links[link.academic_id].append(link)
            cases = Case.objects.filter(academic__in=chunk).values_list("academic", "source", "state")
            self.in_question.update(academic for academic, of, state in cases if of == source and state in IN_QUESTION)

    def answer(self, question: Question, fits: dict[int, Fit]) -> list[Found]:
        agreements = {academic: self._agreements(academic, question) for academic in fits}
        # A namesake without a profile makes the name no less ambiguous.
        possible = [academic for academic in fits if False not in agreements[academic]]
        found = []
        for academic, fit in fits.items():
            said = agreements[academic]
            score = NAME_SCORES.get(fit, LOOSE_SCORE) + AGREEMENT * said.count(True)
            score = min(score, CONTRADICTION) - 10 * (said.count(False) - 1) if False in said else score
            named = fit == Fit.EXACT or (fit == Fit.FIRST_NAME and True in said)
            sure = possible == [academic] and named and self._has_one_settled_profile(academic)
            found += [
                Found(link, fit, 100 if sure else min(score, 99), sure)
                for link in self.links[academic]
                if not is_cluster(link.profile.author_id)
            ]
        return sorted(found, key=lambda each: (-each.score, each.link.pk))

    def _agreements(self, academic: int, question: Question) -> list[bool | None]:
        agreements = []
        for name, values in question.properties.items():
            said = {PROPERTIES[name](value, post) for value in values for post in self.posts[academic]}
            agreements.append(True if True in said else False if False in said else None)
        return agreements

    def _has_one_settled_profile(self, academic: int) -> bool:
        return [link.whole for link in self.links[academic]] == [True] and academic not in self.in_question
