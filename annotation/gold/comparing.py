"""What differs between two releases."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any, NamedTuple

from django.db.models import Case, Sum, TextField, Value, When
from django.db.models.functions import Concat

from annotation.gold.labels import Label
from annotation.models.releases import Release, ReleasedLabel
from matching.database import without_collecting_cycles
from matching.models import Academic


class Difference(NamedTuple):
    """One pair, as the first release has it and as the second does."""

    before: Label | None
    after: Label | None

    @property
    def kind(self) -> str:
        return "added" if self.before is None else "removed" if self.after is None else "changed"

    def as_json(self) -> dict[str, Any]:
        label = self.after or self.before
        assert label
        pair = dict(zip(("id", "name", "surname", "RF", "AD", "university", "AUID", "source"), label, strict=False))
        return {**pair, "kind": self.kind, **_side("before", self.before), **_side("after", self.after)}


class Comparison(NamedTuple):
    unchanged: int
    differences: list[Difference]  # the changed, the removed, then the added

    def counts(self) -> dict[str, int]:
        kinds = [difference.kind for difference in self.differences]
        return {"unchanged": self.unchanged, **{kind: kinds.count(kind) for kind in ("changed", "removed", "added")}}


def compare(first: Release, second: Release) -> Comparison:
    """A pair is the same in both if its profile and its academic are, whatever they were called at the time."""
    merges = Academic.objects.filter(merged_into__gt=0).values_list("uid", "merged_into__uid")
    return _compare(first, second, frozenset(merges), (first.created_at, second.created_at))


@lru_cache(maxsize=1)
@without_collecting_cycles()
def _compare(first: Release, second: Release, merges: frozenset[tuple[str, str]], _frozen: Hashable) -> Comparison:
    """The last one is kept for its further pages. `_frozen` tells apart releases of one key, as after a restore."""
    present = dict(merges)
    ways: list[Callable[[Label], Hashable]] = [
        lambda label: label.uid and present.get(label.uid, label.uid),
        lambda label: label.person,
        # A file gives no permanent id, and namesakes can share all the rest: alike answers are paired first.
        lambda label: (label.likeness, label.answer),
        lambda label: label.likeness,
    ]
    before, after = _unalike(first, second)
    alike = first.size - len(before)
    pairs: list[tuple[Label, Label]] = []
    for way in ways:
        before, after = _pair_off(before, after, way, pairs, by_uid=way is ways[0])
    changed = [Difference(old, new) for old, new in pairs if (old.answer, old.papers) != (new.answer, new.papers)]
    alone = [*(Difference(old, None) for old in before), *(Difference(None, new) for new in after)]
    return Comparison(alike + len(pairs) - len(changed), changed + alone)


def _unalike(first: Release, second: Release) -> tuple[list[Label], list[Label]]:
    """Each one's labels, less those of the profiles about which both plainly say the same. That is usually most."""
    if first == second:
        return [], []
    both = ReleasedLabel.objects.filter(release__in=[first, second])
    described = Concat(
        *(part for column in Label._fields[:6] for part in (column, Value("\t"))), output_field=TextField()
    )
    said = both.values("author_id", "source", "answer", "papers", who=Case(When(uid="", then=described), default="uid"))
    uneven = said.annotate(balance=Sum(Case(When(release=first, then=1), default=-1))).exclude(balance=0)
    rows = both.filter(author_id__in=uneven.values("author_id")).order_by("release", "position")
    sides: dict[int, list[Label]] = {first.pk: [], second.pk: []}
    for row in rows.values_list(*Label._fields, "release"):
        sides[row[-1]].append(Label._make(row[:-1]))
    return sides[first.pk], sides[second.pk]


def _pair_off(
    before: list[Label],
    after: list[Label],
    who: Callable[[Label], Hashable],
    pairs: list[tuple[Label, Label]],
    *,
    by_uid: bool,
) -> tuple[list[Label], list[Label]]:
    """Adds to `pairs` the labels that `who` finds to be of one academic, and gives the rest of each side."""
    if not (before and after):
        return before, after
    waiting: dict[Hashable, list[int]] = defaultdict(list)
    for place, label in enumerate(after):
        if person := who(label):
            waiting[label.source, label.author_id, person].append(place)
    alone, paired = [], set()
    for old in before:
        places = waiting.get((old.source, old.author_id, who(old)), [])
        # Two permanent ids that differ are two people, however alike.
        found = next((place for place in places if by_uid or not (old.uid and after[place].uid)), None)
        if found is None:
            alone.append(old)
        else:
            places.remove(found)
            paired.add(found)
            pairs.append((old, after[found]))
    return alone, [label for place, label in enumerate(after) if place not in paired]


def _side(name: str, label: Label | None) -> dict[str, Any]:
    return {name: label.answer if label else None, f"papers_{name}": list(label.paper_ids) if label else []}
