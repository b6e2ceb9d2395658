"""What a release says of itself. It is written once, when the release is frozen, and always in English."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC
from typing import Any

from django.template.loader import render_to_string
from django.utils import translation

from annotation.gold.labels import Label
from annotation.models import JudgedPair, Release
from matching.registry.fields import name_of


def summarise(labels: Sequence[Label]) -> dict[str, Any]:
    by_area: dict[str, list[Label]] = defaultdict(list)
    for label in labels:
        by_area[label.area].append(label)
    answers = Counter(label.answer for label in labels)
    in_view = Counter(label.machine_in_view for label in labels)
    return {
        "academics": len({label.person for label in labels}),
        "right": answers["yes"],
        "wrong": answers["no"],
        "mixed": answers["mixed"] + answers["some"],
        "areas": {area: _counts(members) for area, members in sorted(by_area.items())},
        "how": dict(Counter(label.how for label in labels)),
        "machine_in_view": {"yes": in_view[True], "no": in_view[False], "unknown": in_view[None]},
    }


def citation(release: Release) -> str:
    # The year in which a file was imported says nothing of when it was made.
    year = "n.d." if release.imported else release.created_at.astimezone(UTC).year
    who = "; ".join(release.creators)
    title = f"{who} ({year}). {release.name}" if who else f"{release.name} ({year})"
    return f"{title} [Data set]. SHA-256 {release.sha256}."


def write(release: Release) -> str:
    summary = release.summary
    context = {
        "release": release,
        "summary": summary,
        "date": release.created_at.astimezone(UTC).date().isoformat(),
        "ancestors": list(_ancestors(release))[1:],
        "areas": [
            (f"{area} {name_of(area)}" if area else "Unknown", counts) for area, counts in summary["areas"].items()
        ],
        "hows": [(how, summary["how"][how]) for how in JudgedPair.How.values if how in summary["how"]],
    }
    with translation.override("en"):
        return render_to_string("gold/datasheet.md", context).rstrip() + "\n"


def _counts(labels: list[Label]) -> dict[str, int]:
    right = sum(label.answer == "yes" for label in labels)
    return {"academics": len({label.person for label in labels}), "labels": len(labels), "right": right}


def _ancestors(release: Release) -> Iterator[Release]:
    while release.parent:
        yield (release := release.parent)
