"""An evaluation's three plots, as coordinates that a template draws in SVG."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.utils.formats import number_format
from django.utils.translation import gettext as _

from annotation.evaluation.report import methods_run

# The plotting area within a view box of 400 by 310, which templates/gold/plot.html shares.
LEFT, RIGHT, TOP, BOTTOM = 52, 384, 12, 262
TICKS = 5
SPANS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0)  # each divides into round ticks
Point = Sequence[float]


class Dot(NamedTuple):
    x: int
    y: int
    radius: int
    title: str


class Series(NamedTuple):
    method: str
    line: str
    dots: list[Dot]


@dataclass
class Plot:
    title: str
    note: str
    x_title: str
    y_title: str
    y_range: tuple[float, float] = (0, 1)
    y_power: float = 1  # under 1, the lower part of the axis gets more room
    guide: str = ""
    series: list[Series] = field(default_factory=list)

    def place(self, x: float, y: float) -> tuple[float, float]:
        low, high = self.y_range
        return LEFT + x * (RIGHT - LEFT), BOTTOM - max(0, (y - low) / (high - low)) ** self.y_power * (BOTTOM - TOP)

    def line(self, points: Sequence[Point]) -> str:
        return " ".join("{:.1f},{:.1f}".format(*self.place(x, y)) for x, y in points)

    def dot(self, x: float, y: float, title: str, radius: float = 5) -> Dot:
        across, down = self.place(x, y)
        return Dot(round(across), round(down), round(radius), f"{title}: {_percent(x)}, {_percent(y)}")

    @property
    def x_ticks(self) -> list[tuple[int, str]]:
        return [(round(self.place(step / TICKS, 0)[0]), _percent(step / TICKS)) for step in range(TICKS + 1)]

    @property
    def y_ticks(self) -> list[tuple[int, str]]:
        low, high = self.y_range
        values = (low + (high - low) * (step / TICKS) ** (1 / self.y_power) for step in range(TICKS + 1))
        return [(round(self.place(0, value)[1]), _percent(value)) for value in values]


def plots(result: dict[str, Any]) -> Iterator[Plot]:
    if run := methods_run(result):
        for plot in (_precision_recall(run), _calibration(run), _review(run, result["pairs"])):
            if plot.series:
                yield plot


def _precision_recall(run: dict[str, Any]) -> Plot:
    curves = {method: found.get("precision_recall", []) for method, found in run.items()}
    lowest = min(
        [*(found["precision"] for found in run.values()), *(y for curve in curves.values() for _x, y in curve)]
    )
    note = _("A line tries every threshold; a dot is the method as it is set.")
    plot = Plot(_("Precision against recall"), note, _("Recall"), _("Precision"), (1 - _span(1 - lowest), 1))
    for method, found in run.items():
        dot = plot.dot(found["recall"], found["precision"], method)
        plot.series.append(Series(method, plot.line(curves[method]), [dot]))
    return plot


def _calibration(run: dict[str, Any]) -> Plot:
    note = _("On the diagonal, probabilities mean what they say. A larger dot holds more pairs.")
    plot = Plot(_("Calibration"), note, _("Probability given"), _("Share that is right"))
    plot.guide = plot.line([(0, 0), (1, 1)])
    for method, found in run.items():
        if bins := found.get("calibration", {}).get("bins"):
            most = max(each["pairs"] for each in bins)
            points = [(each["probability"], each["right"]) for each in bins]
            dots = [
                plot.dot(x, y, f"{method} ({each['pairs']})", 2 + 6 * (each["pairs"] / most) ** 0.5)
                for (x, y), each in zip(points, bins, strict=True)
            ]
            plot.series.append(Series(method, plot.line(points), dots))
    return plot


def _review(run: dict[str, Any], pairs: int) -> Plot:
    points = {
        method: (1 - found["automatic"] / pairs, found["automatic_errors"] / found["automatic"])
        for method, found in run.items()
        if found["automatic"]
    }
    curves = {method: run[method].get("errors_against_review", []) for method in points}
    highest = max((y for method in points for _x, y in [points[method], *curves[method]]), default=0)
    note = _("A line leaves the least sure pairs to curators first; a dot is the method as it is set.")
    titles = (
        _("Errors against work for curators"),
        note,
        _("Pairs left to curators"),
        _("Wrong among the rest (square-root scale)"),
    )
    plot = Plot(*titles, (0, _span(highest)), y_power=0.5)
    plot.series = [Series(method, plot.line(curves[method]), [plot.dot(*points[method], method)]) for method in points]
    return plot


def _span(needed: float) -> float:
    return next(span for span in SPANS if span >= needed)


def _percent(share: float) -> str:
    return number_format(f"{round(100 * share, 1):g}") + "%"
