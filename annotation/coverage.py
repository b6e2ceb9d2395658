"""How much of the registry has a profile in a source."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Count, QuerySet

from annotation.queue import Queue
from matching.models import Academic, Link, Profile, Source


@dataclass
class Tally:
    academics: int = 0
    linked: int = 0
    to_review: int = 0

    @property
    def percent(self) -> int:
        """Rounded down, so that 100 means everyone."""
        return 100 * self.linked // max(self.academics, 1)


class Breakdown(NamedTuple):
    total: Tally
    areas: dict[str, Tally]
    universities: dict[str, Tally]


def coverage(source: str) -> Breakdown:
    linked, others = Link.objects.values("academic"), set(Source.values) - {source}
    if Profile.objects.filter(source__in=others).exists():
        # Put as an exclusion, so that SQLite reads the links in order and not by way of every profile.
        linked = linked.exclude(profile__source__in=others)
    in_review = Queue(source).cases().order_by().values("academic")
    everyone = Academic.objects.present()
    # Counted apart: within one count's filter, PostgreSQL scans a subquery for every row once it outgrows work_mem.
    with_link, to_review = _by_place(everyone.filter(pk__in=linked)), _by_place(everyone.filter(pk__in=in_review))
    found = Breakdown(Tally(), defaultdict(Tally), defaultdict(Tally))
    for (university, area), academics in _by_place(everyone).items():
        for tally in (found.total, found.areas[area], found.universities[university]):
            tally.academics += academics
            tally.linked += with_link[university, area]
            tally.to_review += to_review[university, area]
    return found


def _by_place(academics: QuerySet[Academic]) -> Counter[tuple[str, str]]:
    rows = academics.values_list("university", "area").annotate(number=Count("*"))
    return Counter({(university, area): number for university, area, number in rows})
