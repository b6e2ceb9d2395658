"""How much of the registry has a profile in a source."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Count, Q

from annotation.queue import Queue
from matching.models import Academic, Link, Source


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
    # Put as an exclusion, so that SQLite reads the links in order and not by way of every profile.
    linked = Link.objects.exclude(profile__source__in=set(Source.values) - {source}).values("academic")
    in_review = Queue(source).cases().order_by().values("academic")
    cells = (
        Academic.objects.present()
        .values_list("university", "area")
        .annotate(
            academics=Count("*"),
            linked=Count("pk", filter=Q(pk__in=linked)),
            to_review=Count("pk", filter=Q(pk__in=in_review)),
        )
    )
    found = Breakdown(Tally(), defaultdict(Tally), defaultdict(Tally))
    for university, area, academics, with_link, to_review in cells:
        for tally in (found.total, found.areas[area], found.universities[university]):
            tally.academics += academics
            tally.linked += with_link
            tally.to_review += to_review
    return found
