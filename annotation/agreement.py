"""Double review: which cases get a second curator, and how often the two agree."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from django.utils.translation import gettext as _
from xxhash import xxh3_64_intdigest

from annotation.models import BLIND, Answer, Case, Judgement, Outcome, Purpose, ReviewPolicy
from lead_site.models import User
from matching.errors import Refused

Table = Counter[tuple[str, str]]  # how often each two answers were given to one pair


def second_share() -> float:
    return ReviewPolicy.objects.order_by("pk").values_list("second_share", flat=True).last() or 0.0


def set_second_share(share: float, admin: User) -> None:
    """Holds for cases that are first judged from now on."""
    if not 0 <= share <= 1:
        raise Refused(_("The share is between 0% and 100%."))
    ReviewPolicy.objects.create(second_share=share, set_by=admin.username)


def drawn_for_second(case: Case, share: float) -> bool:
    """By the academic's random id, so that undoing and answering again does not draw again."""
    return xxh3_64_intdigest(f"{case.academic.uid} {case.source}".encode()) < share * 2**64


class Agreement(NamedTuple):
    pairs: int
    agreed: int
    kappa: float | None  # Cohen's; undefined where both only ever gave one and the same answer

    @classmethod
    def of(cls, table: Mapping[tuple[str, str], int]) -> "Agreement":
        firsts, seconds = Counter[str](), Counter[str]()
        for (first, second), count in table.items():
            firsts[first] += count
            seconds[second] += count
        pairs, agreed = firsts.total(), sum(count for (first, second), count in table.items() if first == second)
        by_chance = sum(firsts[answer] * seconds[answer] for answer in firsts)
        room = pairs**2 - by_chance
        return cls(pairs, agreed, (pairs * agreed - by_chance) / room if room else None)

    @property
    def share(self) -> float | None:
        return self.agreed / self.pairs if self.pairs else None


class Agreements(NamedTuple):
    overall: Agreement
    curators: list[tuple[str, Agreement]]  # each against whoever else answered the same pairs, by name
    table: Table  # the first curator's answer, then the blind one's


class _Said(NamedTuple):
    curator: str
    name: str
    answer: str


def agreement() -> Agreements:
    """Over the pairs that a second curator answered blind, by what the two said then, whatever was settled later."""
    table: Table = Counter()
    tables: dict[str, Table] = defaultdict(Counter)
    names = {}
    for (first, second), count in Counter(_independent_answers()).items():
        table[first.answer, second.answer] += count
        for own, other in ((first, second), (second, first)):
            tables[own.curator][own.answer, other.answer] += count
            names[own.curator] = own.name
    curators = [(names[key], Agreement.of(tables[key])) for key in sorted(names, key=lambda key: names[key].casefold())]
    return Agreements(Agreement.of(table), curators, table)


def _independent_answers() -> Iterator[tuple[_Said, _Said]]:
    """For each pair, the first blind answer by a newcomer to it, beside the answer that stood before."""
    blind = Judgement.objects.filter(purpose__in=BLIND).values("case")
    history = Judgement.objects.standing().filter(case__in=blind, divided_at=None).exclude(purpose=Purpose.IMPORTED)
    columns = ("case", "curator_key", "curator_name", "purpose", "outcome", "answers__profile", "answers__value")
    no, absent = Answer.Value.NO.value, Outcome.ABSENT.value
    for _case, rows in groupby(history.order_by("case", "pk").values_list(*columns), itemgetter(0)):
        said: dict[int, list[_Said]] = defaultdict(list)
        compared = {None}
        found_none: list[_Said] = []  # "Not in the source" is a no to any profile that turns up.
        for _case, curator, name, purpose, outcome, profile, answer in rows:
            earlier = said[profile] or [one for one in found_none if one.curator != curator]
            if purpose in BLIND and profile not in compared and earlier and all(e.curator != curator for e in earlier):
                compared.add(profile)
                yield earlier[-1], _Said(curator, name, answer)
            said[profile].append(_Said(curator, name, answer))
            if outcome == absent:
                found_none.append(_Said(curator, name, no))
