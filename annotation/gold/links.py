"""What an office takes away: every academic, with the registry's own columns and their present links."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

import msgspec
from django.db.models import F, QuerySet, TextField
from django.db.models.functions import Cast

from annotation.gold.labels import papers_text
from annotation.models import Case, Outcome
from matching.database import chunks
from matching.models import Academic, Coverage, Link, Position, Search
from matching.papers.reading import paper_counts
from matching.registry.universities import university_name
from matching.spreadsheets import table_bytes
from matching.workbooks import Cell

# None of these is a heading that `import_registry` reads, so an automatic link cannot come back as a seed.
PERSON = ("lead_id", "lead_name", "lead_surname", "lead_field", "lead_university")
ADDED = (*PERSON, "source", "status", "detail", "linked_profile", "origin", "probability", "papers")
STATUSES = LINKED, PENDING, NO_PROFILE, NOT_FETCHED = "linked", "pending", "no profile", "not fetched"
State = Case.State
UNSETTLED = {State.OPEN: "review", State.SECOND: "second", State.DISPUTED: "disputed", State.UNSURE: "cannot_tell"}
_decode_row = msgspec.json.Decoder(list[tuple[str, str]]).decode


class LinkTable:
    """A row for each link, and one for each academic who has none."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.statuses: Counter[str] = Counter()  # academics, once the rows have been read
        self.links = 0
        self._harvested = Coverage.objects.filter(source=source).exists()
        self._has_papers = bool(paper_counts()[source])
        layouts = dict.fromkeys(tuple(row) for _, row in _given_rows(Position.objects.all()))
        self._given = list(dict.fromkeys(heading for layout in layouts for heading in layout))

    def content(self, extension: str) -> Iterator[bytes]:
        given = [f"{heading} (registry)" if heading.lower() in ADDED else heading for heading in self._given]
        return table_bytes(extension, [*given, *ADDED], self._rows())

    def _rows(self) -> Iterator[list[Cell]]:
        columns = ("pk", "uid", "given", "surname", "field", "university")
        for academics in chunks(list(Academic.objects.present().order_by("pk").values_list(*columns))):
            scope = {"academic__gte": academics[0][0], "academic__lte": academics[-1][0]}
            given: dict[int, dict[str, str]] = defaultdict(dict)
            for academic, row in _given_rows(Position.objects.filter(**scope)):
                given[academic] |= row
            links, cases = self._links(scope), self._cases(scope)
            searched = set(Search.objects.filter(**scope, source=self.source).values_list("academic", flat=True))
            for pk, *person, university in academics:
                fetched = pk in searched if self._harvested else self._has_papers
                status, detail = _status(bool(links[pk]), fetched, *cases.get(pk, (State.WAITING, "", "")))
                self.statuses[status] += 1
                self.links += len(links[pk])
                cells = [*(given[pk].get(heading, "") for heading in self._given), *person, university_name(university)]
                for link in links[pk] or [("", "", None, "")]:
                    yield [*cells, self.source, status, detail, *link]

    def _links(self, scope: dict[str, int]) -> dict[int, list[Sequence[Cell]]]:
        links: dict[int, list[Sequence[Cell]]] = defaultdict(list)
        columns = ("profile__source", "academic", "profile__author_id", "origin", "probability", "papers")
        for source, academic, author_id, origin, probability, papers in sorted(
            Link.objects.filter(**scope).values_list(*columns)
        ):
            if source == self.source:
                links[academic].append((author_id, origin, probability and round(probability, 6), papers_text(papers)))
        return links

    def _cases(self, scope: dict[str, int]) -> dict[int, tuple[str, ...]]:
        rows = Case.objects.filter(**scope).values_list("academic", "source", "state", "reason", "outcome")
        return {row[0]: row[2:] for row in rows if row[1] == self.source}


def _status(linked: bool, fetched: bool, *case: str) -> tuple[str, str]:
    """Only someone who has been looked for, and about whom no question is open, is said to have no profile."""
    state, reason, outcome = case
    if state in UNSETTLED:
        return LINKED if linked else PENDING, UNSETTLED[State(state)]
    if linked:
        return LINKED, ""
    if state == State.DONE:
        return NO_PROFILE, "mixed" if outcome == Outcome.MIXED else "searched"
    if state == State.SEARCH:
        return NO_PROFILE, reason
    return (PENDING, "not_run") if fetched else (NOT_FETCHED, "")


def _given_rows(positions: QuerySet[Position]) -> Iterator[tuple[int, dict[str, str]]]:
    """Oldest first, so that a later row's cell replaces an earlier one's."""
    ordered = positions.order_by(F("year").asc(nulls_first=True), "pk")
    for academic, text in ordered.values_list("academic", Cast("columns", TextField())).iterator():
        row = _decode_row(text)
        yield academic, dict(zip(_distinct(tuple(name for name, _ in row)), (cell for _, cell in row), strict=True))


@lru_cache(maxsize=256)
def _distinct(headings: tuple[str, ...]) -> list[str]:
    """A heading that a file repeats is numbered from its second use."""
    uses = (headings[: place + 1].count(heading) for place, heading in enumerate(headings))
    return [heading if use == 1 else f"{heading} ({use})" for heading, use in zip(headings, uses, strict=True)]
