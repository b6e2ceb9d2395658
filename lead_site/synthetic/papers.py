"""Invented papers, whose words, venues and references lean towards their group, field and area."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from random import Random
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from lead_site.synthetic import words
from lead_site.synthetic.people import Group, Population, Researcher
from matching.registry.fields import name_of
from matching.sources.paper import Author, Paper

YEARS = range(2016, 2024)
ABSTRACT_WORDS = 150
REFERENCES = 40
PAPERS_PER_COLLABORATION_PAPER = 40_000


@dataclass(frozen=True)
class _Pools:
    """Where draws come from: everyone's pool, then the area's, the field's and the group's own."""

    shares: tuple[float, float, float, float]
    sizes: tuple[int, int, int, int]

    def draw(self, rng: np.random.Generator, owners: list[str], shape: tuple[int, int]) -> NDArray[np.int64]:
        pool = rng.choice(4, shape, p=self.shares)
        starts = np.array([crc32(owner.encode()) for owner in owners], np.int64)
        ranks = (8 * (1 + np.array(self.sizes)[pool] / 8) ** rng.random(shape)).astype(np.int64) - 8
        return np.asarray(starts[pool] * 1009 + ranks)


_WORDS = _Pools((0.72, 0.15, 0.07, 0.06), (20_000, 5000, 2000, 300))
_REFERENCES = _Pools((0.3, 0.2, 0.25, 0.25), (10**9, 10**7, 10**5, 2000))


class Library:
    def __init__(self, population: Population, seed: int) -> None:
        self._population = population
        self._random, self._rng = Random(seed), np.random.default_rng(seed)
        self._jargon = np.array(self._random.sample(words.JARGON, len(words.JARGON)), object)
        self._ids = count(89_000_000_001)
        self._by_area: dict[str, list[Group]] = {}
        for group in population.groups:
            self._by_area.setdefault(group.field[:2], []).append(group)

    def papers(self) -> Iterator[Paper]:
        written, collaboration = 0, list[Researcher]()
        for number, group in enumerate(self._population.groups):
            for paper in self._papers_of(group, str(number)):
                written += 1
                if written % PAPERS_PER_COLLABORATION_PAPER == 0:
                    collaboration = collaboration or [self._population.outsider() for _ in range(3000)]
                    paper.authors += tuple(map(self._byline, self._random.sample(collaboration, 2500)))
                yield paper

    def _papers_of(self, group: Group, name: str) -> Iterator[Paper]:
        choose, area = self._random.choice, group.field[:2]
        _, code, subjects = words.AREAS[area]
        own_subjects = self._random.sample(Random(group.field).sample(subjects, 4), 2)
        owners = ["", area, group.field, name]
        terms = self._jargon[_WORDS.draw(self._rng, owners, (group.papers, ABSTRACT_WORDS)) % len(self._jargon)]
        cited = _REFERENCES.draw(self._rng, owners, (group.papers, 2 * REFERENCES))
        publishing = [academic for academic in group.academics if academic.profile]
        strays = [academic for academic in publishing if academic.stray]
        for number, (text, references) in enumerate(zip(terms.tolist(), cited.tolist(), strict=True)):
            authors = self._authors(group, publishing[number % len(publishing)])
            if number >= len(publishing) and strays and self._random.random() < 0.3:
                stray = strays.pop()
                authors = [author for author in authors if author.id != stray.profile]
                authors.append(Author(stray.stray, stray.given, stray.surname, affiliations=(stray.place,)))
            subject, other = self._random.sample(own_subjects, 2)
            parts = {"subject": subject, "other": other, "notion": choose(words.NOTIONS)}
            parts["quality"] = choose(words.QUALITIES)
            parts |= {slot.capitalize(): part[0].upper() + part[1:] for slot, part in parts.items()}
            venue_of = choose((group.field, group.field, area, choose(self._by_area[area]).field))
            yield Paper(
                id=str(next(self._ids)),
                title=choose(words.TITLES).format(**parts),
                authors=tuple(authors),
                year=choose(YEARS),
                venue=choose(words.VENUES).format(name_of(venue_of).split(",")[0].lower()).capitalize(),
                abstract=f"An invented study of {subject}: {' '.join(text)}.",
                keywords=(subject, parts["notion"], text[1]),
                subjects=(str(code + crc32(venue_of.encode()) % 10),),
                references=tuple(map(str, references[: self._random.randint(1, 2 * REFERENCES - 1)])),
            )

    def _authors(self, group: Group, lead: Researcher) -> list[Author]:
        chance, choose = self._random.random, self._random.choice
        people = [lead, *(academic for academic in group.academics if chance() < 0.12)]
        people += [group.others[int(len(group.others) * chance() ** 2)] for _ in range(int(chance() * 8))]
        if chance() < 0.15:
            people.append(choose(choose(self._by_area[group.field[:2]]).academics))
        return [self._byline(person) for person in {p.profile: p for p in people if p.profile}.values()]

    def _byline(self, person: Researcher) -> Author:
        given = f"{person.given[0]}." if self._random.random() < 0.01 else person.given
        return Author(person.profile, given, person.surname, affiliations=(person.place,))
