"""Links are derived: a verdict outranks the registry's id, which outranks a run."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from matching.database import chunks, exclusively, insert_rows
from matching.models import Candidate, Doubt, Link, RegistryId, Run, Verdict
from matching.signals import links_changed

Answer, Origin = Verdict.Answer, Link.Origin
# Past this many profiles, reading a source's tables whole is quicker than asking for each.
MANY = 5000


class Settled(NamedTuple):
    """People's answer about one pair."""

    answer: str
    papers: tuple[str, ...] = ()


class _Link(NamedTuple):
    academic: int
    profile: int
    origin: str
    probability: float | None = None
    whole: bool = True
    papers: tuple[str, ...] = ()


@dataclass
class _Claims:
    """Everything that is said about one profile, by academic."""

    verdicts: dict[int, Settled] = field(default_factory=dict)
    registry: set[int] = field(default_factory=set)
    matches: dict[int, float] = field(default_factory=dict)

    def answered(self, *answers: str) -> set[int]:
        return {academic for academic, verdict in self.verdicts.items() if verdict.answer in answers}


def changing_links() -> AbstractContextManager[None]:
    """The transaction for anything that links are derived from."""
    return exclusively("links")


def set_verdicts(source: str, verdicts: Mapping[int, Mapping[int, Settled]]) -> None:
    """Replaces these academics' verdicts in a source: academic → profile → answer. Nothing else writes them."""
    with changing_links():
        profiles = {profile for answers in verdicts.values() for profile in answers}
        for academics in chunks(verdicts):
            # Asked for a source too, SQLite would try every one of its profiles against each academic.
            stored = Verdict.objects.filter(academic__in=academics).values_list("pk", "profile", "profile__source")
            old = {pk: profile for pk, profile, of in stored if of == source}
            profiles.update(old.values())
            Verdict.objects.filter(pk__in=old).delete()
        rows = [
            (academic, profile, str(verdict.answer), json.dumps(verdict.papers))
            for academic, answers in verdicts.items()
            for profile, verdict in answers.items()
        ]
        insert_rows(Verdict, ("academic_id", "profile_id", "answer", "papers"), rows)
        refresh_links(source, profiles, academics=verdicts)


def refresh_links(source: str, profiles: Collection[int] | None = None, academics: Iterable[int] = ()) -> None:
    """Derives these profiles' links again (default: all), and announces whom that concerns, `academics` included."""
    narrow = profiles is not None and len(profiles) <= MANY
    scope: dict[str, Any] = {"profile__in": profiles} if narrow else {"profile__source": source}
    with changing_links():
        links: set[_Link] = set()
        clashes: set[tuple[int, int]] = set()
        concerned = set(academics)
        for profile, claims in _claims(source, scope).items():
            linked, clashing = _resolve(profile, claims)
            links.update(linked)
            clashes.update((academic, profile) for academic in clashing)
            concerned.update(claims.verdicts, claims.registry)
        concerned |= _store_links(links, scope) | _store_clashes(clashes, scope)
        if narrow:
            concerned.update(Candidate.objects.filter(**scope).values_list("academic", flat=True))
        links_changed.send(Link, source=source, academics=concerned if narrow else None)


def _claims(source: str, scope: dict[str, Any]) -> dict[int, _Claims]:
    claims: dict[int, _Claims] = defaultdict(_Claims)
    verdicts = Verdict.objects.filter(**scope).values_list("profile", "academic", "answer", "papers")
    for profile, academic, answer, papers in verdicts:
        claims[profile].verdicts[academic] = Settled(answer, tuple(papers))
    for profile, academic in RegistryId.objects.filter(**scope).values_list("profile", "academic"):
        claims[profile].registry.add(academic)
    if run := Run.objects.current(source):
        # The run is picked out here, so that the database goes by the few profiles and not by the whole run.
        matches = Candidate.objects.filter(**scope, decision="match", academic__merged_into=None)
        for run_id, profile, academic, probability in matches.values_list("run", "profile", "academic", "probability"):
            if run_id == run.pk:
                claims[profile].matches[academic] = probability
    return claims


def _resolve(profile: int, claims: _Claims) -> tuple[list[_Link], set[int]]:
    """A profile's links, and the academics whose claims on it clash. In a clash of equals nobody has it."""
    parts = {academic: claims.verdicts[academic].papers for academic in claims.answered(Answer.SOME)}
    overlapping = {a for a in parts for b in parts if a != b and not set(parts[a]).isdisjoint(parts[b])}
    links = [
        _Link(academic, profile, Origin.VERDICT.value, whole=False, papers=parts[academic])
        for academic in parts.keys() - overlapping
    ]
    confirmed = claims.answered(Answer.YES)
    given = claims.registry - claims.answered(Answer.YES, Answer.NO, Answer.MIXED, Answer.SOME)
    matched = claims.matches.keys() - claims.verdicts.keys()
    if dividing := claims.answered(Answer.MIXED, Answer.SOME):
        return links, (confirmed | dividing if confirmed else overlapping) | (given or matched)
    for origin, owners in ((Origin.VERDICT, confirmed), (Origin.REGISTRY, given), (Origin.RUN, matched)):
        if len(owners) > 1:
            return [], owners
        for owner in owners:
            probability = claims.matches[owner] if origin is Origin.RUN else None
            return [_Link(owner, profile, origin.value, probability)], given - owners
    return [], set()


def _store_links(links: set[_Link], scope: dict[str, Any]) -> set[int]:
    rows = Link.objects.filter(**scope).values_list("pk", *_Link._fields)
    stored = {_Link._make([*columns, tuple(papers)]): pk for pk, *columns, papers in rows}
    for chunk in chunks(stored[link] for link in stored.keys() - links):
        Link.objects.filter(pk__in=chunk).delete()
    new = sorted(links - stored.keys(), key=lambda link: link[:2])
    columns = ("academic_id", "profile_id", *_Link._fields[2:])
    insert_rows(Link, columns, [(*link[:-1], json.dumps(link.papers)) for link in new])
    return {link.academic for link in links ^ stored.keys()}


def _store_clashes(clashes: set[tuple[int, int]], scope: dict[str, Any]) -> set[int]:
    rows = Doubt.objects.filter(**scope, reason=Doubt.Reason.CLASH).values_list("academic", "profile", "pk")
    stored = {(academic, profile): pk for academic, profile, pk in rows}
    for chunk in chunks(stored[pair] for pair in stored.keys() - clashes):
        Doubt.objects.filter(pk__in=chunk).delete()
    Doubt.objects.bulk_create(
        Doubt(academic_id=academic, profile_id=profile, reason=Doubt.Reason.CLASH)
        for academic, profile in sorted(clashes - stored.keys())
    )
    return {academic for academic, _ in clashes ^ stored.keys()}
