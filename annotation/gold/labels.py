"""A gold label as plain values, its row in a table, and the checksum of many."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import count
from typing import NamedTuple

import msgspec

from annotation.models import JudgedPair, Release
from matching.outcomes import GOLD_COLUMNS
from matching.registry.entries import name_key, plain
from matching.registry.fields import area_of, resolve
from matching.registry.pairs import PairRow
from matching.registry.universities import university_key
from matching.workbooks import Cell

# A profile that mixes people is neither right nor wrong as a whole, so "mixed" and "some" have no class.
CLASSES = {"yes": 1, "no": 0}
ANSWERS = ("yes", "no", "mixed", "some")
PROVENANCE = ("how", "decided_by", "decided_at", "machine_in_view", "uid")
COLUMNS = (*GOLD_COLUMNS, "class", "source", "answer", "papers", *PROVENANCE)
PAGE = 5000


class Label(NamedTuple):
    """The columns of ReleasedLabel. Those up to `papers` are the label; the rest say where it came from."""

    number: str
    given: str
    surname: str
    field: str
    discipline: str
    university: str
    author_id: str
    source: str
    answer: str
    papers: str = ""
    how: str = JudgedPair.How.IMPORTED.value
    decided_by: str = ""
    decided_at: str = ""
    machine_in_view: bool | None = None
    uid: str = ""

    @property
    def person(self) -> tuple[str, ...]:
        """The columns that describe the academic."""
        return self[:6]

    @property
    def likeness(self) -> tuple[str, str, str]:
        """Equal for two spellings of one name, field and university."""
        return name_key(self.given, self.surname), resolve(self.field, self.discipline).field, _place(self.university)

    @property
    def area(self) -> str:
        return area_of(resolve(self.field, self.discipline).field)

    @property
    def paper_ids(self) -> tuple[str, ...]:
        return msgspec.json.decode(self.papers, type=tuple[str, ...]) if self.papers else ()

    def cells(self) -> list[Cell]:
        """Its row under COLUMNS."""
        in_view = None if self.machine_in_view is None else int(self.machine_in_view)
        return [*self[:7], CLASSES.get(self.answer), *self[7:13], in_view, self.uid]


@lru_cache(maxsize=1024)
def _place(university: str) -> str:
    return plain(university_key(university))


def papers_text(paper_ids: Iterable[str]) -> str:
    ids = sorted(set(paper_ids))
    return msgspec.json.encode(ids).decode() if ids else ""


def free_numbers(taken: set[str]) -> Iterator[str]:
    """Numbers for more academics, from the highest that is taken."""
    highest = max((int(number) for number in taken if number.isdecimal() and len(number) < 10), default=0)
    return (number for number in map(str, count(highest + 1)) if number not in taken)


def pseudonym(place: int) -> str:
    """For the curator at this place, from 1, among a release's."""
    return f"curator-{place}"


def labels_of(release: Release) -> Iterator[Label]:
    """Page by page, so that neither memory nor an open read grows with the release."""
    for start in range(0, release.size, PAGE):
        yield from labels_between(release, start + 1, start + PAGE)


def labels_between(release: Release, first: int, last: int) -> list[Label]:
    rows = release.labels.filter(position__range=(first, last)).order_by("position")
    return list(map(Label._make, rows.values_list(*Label._fields)))


def checksum(labels: Iterable[Label]) -> str:
    """SHA-256 of one JSON array a label, in byte order: no database, row order or provenance has a part in it."""
    lines = sorted(msgspec.json.encode(label[:10]) + b"\n" for label in labels)
    return hashlib.sha256(b"".join(lines)).hexdigest()


def pair_rows(labels: Sequence[Label]) -> list[PairRow]:
    """The labels as the registry and the methods take pairs."""
    rows = []
    for place, label in enumerate(labels, 1):
        codes = resolve(label.field, label.discipline)
        person = label.number, label.given, label.surname, codes.field, codes.discipline, label.university
        rows.append(PairRow(place, [], *person, label.author_id, {"yes": True, "no": False}.get(label.answer)))
    return rows
