"""Turning what is stored into a problem for the methods."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from matching.methods.corpus import Corpus
from matching.methods.problem import Pair, Person, Post, Problem
from matching.models import Academic, HeldOut, Link, Nomination, Position, Profile, Verdict
from matching.registry.fields import resolve
from matching.registry.finding import find_academics
from matching.registry.names import NameIndex
from matching.registry.pairs import PairRow
from matching.registry.universities import university_key


class Registry(NamedTuple):
    people: list[Person]
    places: dict[int, int]  # an academic's row in the database → their place among `people`


def load_registry() -> Registry:
    """In an order that depends on what the registry says, and not on when it was imported."""
    careers: dict[int, set[Post]] = defaultdict(set)
    for academic, year, *universities in Position.objects.values_list(
        "academic", "year", "university", "second_university"
    ):
        careers[academic].update(Post(university, year) for university in universities if university)
    columns = ("surname", "given", "field", "university", "discipline", "department", "orcid", "pk")
    people: list[Person] = []
    places = {}
    for surname, given, field, university, *details, pk in sorted(Academic.objects.present().values_list(*columns)):
        career = sorted(careers[pk], key=lambda post: (post.university == university, post.year or 0, post.university))
        places[pk] = len(people)
        people.append(Person(given, surname, field, tuple(career), *details))
    return Registry(people, places)


def whole_registry(source: str, corpus: Corpus, registry: Registry) -> Problem:
    """Every academic against the profiles that fit their name, but for what people or the registry have settled."""
    settled = Verdict.objects.filter(profile__source=source).exclude(answer=Verdict.Answer.WITHHELD)
    judged = set(_pairs(settled.values_list("academic", "profile__author_id"), registry))
    owned = {pair.profile for pair in _trusted_links(source, registry)}
    merged = set(Profile.objects.filter(source=source, successors__isnull=False).values_list("author_id", flat=True))
    nominated = Nomination.objects.filter(profile__source=source).values_list("academic", "profile__author_id")
    found = name_candidates(corpus, registry.people).union(_pairs(nominated, registry)) - judged
    pairs = sorted(pair for pair in found if pair.profile not in owned and pair.profile not in merged)
    return _problem(source, corpus, registry, pairs, unlearned=())


def given_pairs(source: str, corpus: Corpus, rows: Sequence[PairRow]) -> Problem:
    """Exactly these pairs, as if nobody had judged them. Someone who is not in the registry is taken from the row."""
    registry = load_registry()
    strangers: dict[tuple[str, Person], int] = {}
    heirs = _sole_heirs(source)
    pairs = []
    for row, academic in zip(rows, find_academics(rows), strict=True):
        if academic is None:
            codes = resolve(row.field, row.discipline, "", "")
            career = (Post(university_key(row.university)),) if row.university else ()
            person = Person(row.given, row.surname, codes.field, career, codes.discipline)
            place = strangers.setdefault((row.id, person), len(registry.people) + len(strangers))
        else:
            place = registry.places[academic]
        pairs.append(Pair(place, heirs.get(row.profile, row.profile)))
    unlearned = {row.profile for row in rows} | {pair.profile for pair in pairs}
    problem = _problem(source, corpus, registry, pairs, unlearned)
    return replace(problem, academics=[*registry.people, *(person for _, person in strangers)], under_evaluation=True)


def name_candidates(corpus: Corpus, people: Sequence[Person]) -> set[Pair]:
    names = [(person.given, person.surname) for person in people]
    fitting = corpus.memory.recall_each("fitting", names, partial(_fitting_profiles, corpus))
    return {Pair(academic, profile) for academic, profiles in enumerate(fitting) for profile in profiles}


def _fitting_profiles(corpus: Corpus, names: Sequence[tuple[str, str]]) -> list[tuple[str, ...]]:
    index = NameIndex(names)
    fitting = {name: found for name, printed in enumerate(corpus.names) if (found := index.find(*printed))}
    bylines = np.isin(corpus.byline_names, list(fitting))
    signatures = set(zip(corpus.byline_names[bylines].tolist(), corpus.byline_profiles[bylines].tolist(), strict=True))
    profiles: list[set[str]] = [set() for _ in names]
    for name, profile in signatures:
        for place, _ in fitting[name]:
            profiles[place].add(corpus.profiles[profile])
    return list(map(tuple, profiles))


def _problem(source: str, corpus: Corpus, registry: Registry, pairs: list[Pair], unlearned: Collection[str]) -> Problem:
    hidden = {*unlearned, *HeldOut.objects.filter(source=source).values_list("author_id", flat=True)}
    refused = Verdict.objects.filter(profile__source=source, answer=Verdict.Answer.NO)
    rejections = _pairs(refused.values_list("academic", "profile__author_id"), registry)
    return Problem(
        corpus,
        registry.people,
        seeds=[pair for pair in _trusted_links(source, registry) if pair.profile not in hidden],
        pairs=pairs,
        rejections=[pair for pair in rejections if pair.profile not in hidden],
        held_out=frozenset(hidden),
    )


def _sole_heirs(source: str) -> dict[str, str]:
    """Where the source has merged a profile into another, that one now holds its papers."""
    moved = Profile.objects.filter(source=source, successors__isnull=False).prefetch_related("successors")
    return {old.author_id: heirs[0].author_id for old in moved if len(heirs := old.successors.all()) == 1}


def _trusted_links(source: str, registry: Registry) -> list[Pair]:
    links = Link.objects.filter(profile__source=source, whole=True).exclude(origin=Link.Origin.RUN)
    return _pairs(links.values_list("academic", "profile__author_id"), registry)


def _pairs(rows: Collection[tuple[int, str]], registry: Registry) -> list[Pair]:
    return sorted(Pair(registry.places[academic], profile) for academic, profile in rows if academic in registry.places)
