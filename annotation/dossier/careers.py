"""An academic's career, and the years on which it is drawn beside a profile's papers."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from django.utils.safestring import SafeString

from matching.models import Position

WIDTH = 240
FEWEST_YEARS, MOST_YEARS = 8, 40


class Stay(NamedTuple):
    """The years in which the registry lists an academic at a university; none, if its files were undated."""

    university: str
    years: frozenset[int]


def stays_of(positions: Iterable[Position]) -> list[Stay]:
    """The latest first."""
    years: dict[str, set[int]] = defaultdict(set)
    for position in positions:
        for university in filter(None, (position.university, position.second_university)):
            years[university].update([position.year] if position.year else [])
    stays = [Stay(university, frozenset(listed)) for university, listed in years.items()]
    return sorted(stays, key=lambda stay: -max(stay.years, default=0))


def span(years: Collection[int]) -> str:
    return "–".join(map(str, sorted({min(years), max(years)}))) if years else ""


class Axis(NamedTuple):
    """The years that all charts of a page share. The first also stands for any before it."""

    first: int
    last: int

    @classmethod
    def over(cls, years: Collection[int]) -> "Axis":
        last = max(years, default=0)
        return cls(max(min(min(years, default=0), last - FEWEST_YEARS + 1), last - MOST_YEARS + 1), last)

    def bars(self, counts: Counter[int]) -> SafeString:
        heights: Counter[int] = Counter()
        for year, count in counts.items():
            heights[max(year, self.first)] += count
        tallest = max(heights.values(), default=1)
        return self._draw({year: max(2, round(20 * count / tallest)) for year, count in heights.items()}, 20)

    def band(self, years: Collection[int]) -> SafeString:
        return self._draw({max(year, self.first): 7 for year in years}, 7)

    def _draw(self, heights: dict[int, int], tallest: int) -> SafeString:
        step = WIDTH / (self.last - self.first + 1)
        bars = "".join(
            f'<rect x="{(year - self.first) * step:.1f}" y="{tallest - height:d}"'
            f' width="{step - 1.5:.1f}" height="{height:d}"/>'
            for year, height in sorted(heights.items())
        )
        size = f'viewBox="0 0 {WIDTH} {tallest:d}" height="{tallest:d}" preserveAspectRatio="none"'
        return SafeString(f'<svg class="chart years" {size} aria-hidden="true">{bars}</svg>')  # numbers only
