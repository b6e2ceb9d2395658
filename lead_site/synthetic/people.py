"""Invented researchers, in research groups."""

from dataclasses import dataclass, field
from itertools import count
from random import Random

from lead_site.synthetic import words
from matching.registry.fields import FIELDS
from matching.registry.universities import UNIVERSITIES, University
from matching.sources.paper import Affiliation

SEED_SHARE = 21_476 / 61_288
PAPERS_PER_ACADEMIC = 1_000_000 / 61_288
# Areas that Scopus covers thinly: their people publish little there, and many have no profile.
THIN_AREAS = ("10", "12", "14")


@dataclass
class Researcher:
    given: str
    surname: str
    place: Affiliation
    profile: str  # empty for someone who has none
    stray: str = ""  # a second profile, which holds a paper or two
    seed: bool = False
    lookalikes: list[str] = field(default_factory=list)  # profiles of other people with this name


@dataclass
class Group:
    field: str
    university: str
    academics: list[Researcher]
    others: list[Researcher]  # students and people abroad, who are not in the registry
    papers: int


class Population:
    def __init__(self, size: int, seed: int) -> None:
        self._random = Random(seed)
        self._ids = count(99_000_000_001)
        self._surnames = self._random.sample(words.SURNAMES, len(words.SURNAMES))
        # Small countries keep enough people in each field for there to be something to learn.
        fields = self._random.sample(FIELDS, min(len(FIELDS), max(3, size // 25)))
        universities = self._random.sample(UNIVERSITIES, min(len(UNIVERSITIES), max(3, size // 80)))
        self.groups: list[Group] = []
        while size:
            members = min(size, self._random.randint(2, 8))
            size -= members
            university = universities[self._rank(len(universities), 12)]
            self.groups.append(self._group(fields[self._rank(len(fields), 80)], university, members))
        self._add_namesakes()

    def outsider(self, place: Affiliation | None = None) -> Researcher:
        if place:
            return Researcher(*self._italian_name(), place, self._new_id())
        choose = self._random.choice
        city = choose(words.FOREIGN_CITIES)
        place = Affiliation(f"{choose(words.FOREIGN_SURNAMES[:2000])} Institute", city)
        return Researcher(choose(words.FOREIGN_GIVEN_NAMES), choose(words.FOREIGN_SURNAMES), place, self._new_id())

    def _group(self, code: str, university: University, size: int) -> Group:
        place = self._place(university)
        chance, thin = self._random.random, code[:2] in THIN_AREAS
        academics = [self.outsider(place) for _ in range(size)]
        for academic in academics[1:]:
            if chance() < (0.5 if thin else 0.05):
                academic.profile = ""
        for academic in academics:
            academic.seed = bool(academic.profile) and chance() < SEED_SHARE * 1.12
            if chance() < 0.06:  # Newly hired: their papers still name the place that they came from.
                academic.place = self._place(self._random.choice(UNIVERSITIES))
            academic.stray = self._new_id() if academic.profile and chance() < 0.08 else ""
        others = [self.outsider(place if chance() < 0.25 else None) for _ in range(size * (2 if thin else 18))]
        output = PAPERS_PER_ACADEMIC * (0.12 if thin else 0.98) * self._random.lognormvariate(0, 0.7)
        return Group(code, university.name, academics, others, max(size, round(size * output)))

    def _add_namesakes(self) -> None:
        """Gives some names to a second person, and some profiles to two."""
        by_field: dict[str, list[Group]] = {}
        for group in self.groups:
            by_field.setdefault(group.field, []).append(group)
        for group in self.groups:
            for academic in group.academics:
                luck = self._random.random()
                elsewhere = self._random.choice(by_field[group.field] if self._random.random() < 0.2 else self.groups)
                if luck > 0.14 or elsewhere is group:
                    continue
                # The first few of a group's other people sign the most.
                twin = self._random.choice(elsewhere.academics if luck < 0.03 else elsewhere.others[:4])
                if twin.lookalikes:
                    continue
                twin.given, twin.surname = academic.given, academic.surname
                twin.lookalikes.append(academic.profile)
                if luck > 0.125 and academic.profile and not academic.seed:
                    twin.profile = academic.profile
                else:
                    academic.lookalikes.append(twin.profile)

    def _place(self, university: University) -> Affiliation:
        return Affiliation(self._random.choice((university.name, university.name_en)), university.cities[0])

    def _italian_name(self) -> tuple[str, str]:
        rank = self._rank(len(self._surnames), 40)
        particle = words.PARTICLES[rank % len(words.PARTICLES)] if rank % 13 == 0 else ""
        return words.GIVEN_NAMES[self._rank(len(words.GIVEN_NAMES), 20)], particle + self._surnames[rank]

    def _rank(self, size: int, head: int) -> int:
        """A rank under Zipf's law, flattened over about the first `head` places."""
        return int(head * (1 + size / head) ** self._random.random()) - head

    def _new_id(self) -> str:
        return str(next(self._ids))
