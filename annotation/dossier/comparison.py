"""An academic beside their profiles, as the aligned columns that a page draws."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import quote

from django.db.models import Prefetch, QuerySet, prefetch_related_objects
from django.utils.safestring import SafeString

from annotation.blinding import hidden_among, links_on_screen
from annotation.dossier.academics import namesakes_of
from annotation.dossier.careers import Axis, Stay, stays_of
from annotation.dossier.evidence import Sentence, in_words, values_of
from annotation.dossier.summaries import Count, Place, Summary, summaries_of, summarise
from annotation.models import Answer, Judgement
from annotation.sheets import Column
from lead_site.models import User
from matching.models import Academic, Doubt, Link, Profile, Source
from matching.sources.paper import is_cluster

ADDRESSES: dict[str, str] = {
    Source.SCOPUS: "https://www.scopus.com/authid/detail.uri?authorId=",
    Source.OPENALEX: "https://openalex.org/",
}
PLACES_SHOWN = 3
COAUTHORS_LOOKED_UP, COAUTHORS_SHOWN = 500, 6
# A finding stands in the row that it is about; the other kinds have the row "evidence".
ROW_OF = {"university": "places", "years": "places", "coauthors": "coauthors", "name": "names"}


class Coauthor(NamedTuple):
    academic: int
    name: str
    field: str


class Group(NamedTuple):
    """One body of work in a mixed profile."""

    keys: list[str]
    summary: Summary


class Line(NamedTuple):
    """A place on the time line, and whether it is one of the academic's own."""

    place: Place
    band: SafeString
    own: bool


@dataclass
class Portrait:
    column: Column
    summary: Summary
    axis: Axis
    stays: list[Stay]
    coauthors: dict[str, list[Count]]  # known academics, by their field
    sentences: dict[str, list[Sentence]]  # by row
    answers: list[Answer]  # curators', the latest first
    claimants: list[Academic]  # others in a clash over the profile

    @property
    def profile(self) -> Profile:
        return self.column.profile

    @property
    def name(self) -> str:
        printed = self.summary.names[0].name if self.summary.names else ""
        return printed or f"{self.profile.given} {self.profile.surname}".strip()

    @property
    def address(self) -> str:
        return address_of(self.profile.source, self.profile.author_id)

    @property
    def orcid(self) -> str:
        return self.profile.orcid or self.summary.orcid

    @property
    def doubt(self) -> str:
        """Why the profile is asked about, where that is not a run's reason."""
        return self.column.reason_label if self.column.reason in Doubt.Reason.values else ""

    @property
    def opinion(self) -> dict[str, Any]:
        return finding(self.column, "llm")

    @cached_property
    def groups(self) -> list[Group]:
        return groups_of(self.column, self.summary)

    @property
    def bars(self) -> SafeString:
        return self.axis.bars(self.summary.years)

    @cached_property
    def lines(self) -> list[Line]:
        """The commonest places; one of the academic's own is shown however rare."""
        own = {stay.university for stay in self.stays}
        marked = [(place, place.university in own) for place in self.summary.places]
        shown = sorted(marked, key=lambda entry: not entry[1])[:PLACES_SHOWN]
        return [Line(place, self.axis.band(place.years), is_own) for place, is_own in shown]

    @property
    def other_places(self) -> int:
        return len(self.summary.places) - len(self.lines)


class Comparison:
    def __init__(
        self,
        user: User,
        academic: Academic,
        source: str,
        columns: Sequence[Column],
        history: Iterable[Judgement] = (),
        *,
        blind: bool = False,
    ) -> None:
        self.academic, self.source = academic, source
        self.stays = stays_of(academic.positions.defer("columns"))
        titles = 8 if blind else 6 if len(columns) == 1 else 4  # as many as the screen has room for
        summaries = summaries_of(source, [column.profile.author_id for column in columns], titles)
        years = {year for summary in summaries.values() for year in summary.years}
        self.axis = Axis.over(years.union(*(stay.years for stay in self.stays)))
        links = links_on_screen(blind=blind)
        owners, clashes = self._owners(summaries.values(), links), self._clashes(columns)
        self.namesakes = list(namesakes_of(academic))
        # Asked once for all three, since building the rule's query takes milliseconds.
        others = {owner.academic for owner in owners.values()} | {clash.academic_id for clash in clashes}
        self.hidden = hidden_among(user, others | {other.pk for other in self.namesakes})
        owners = {author_id: owner for author_id, owner in owners.items() if owner.academic not in self.hidden}
        clashes = [clash for clash in clashes if clash.academic_id not in self.hidden]
        owned = Prefetch("links", links.select_related("profile"), to_attr="owned")
        prefetch_related_objects([other for other in self.namesakes if other.pk not in self.hidden], owned)
        standing = [answer for judgement in history if not judgement.undone_at for answer in judgement.answers.all()]
        self.portraits = [
            Portrait(
                column,
                summary := summaries[column.profile.author_id],
                self.axis,
                self.stays,
                _coauthors(summary, owners, academic.field),
                _by_row(in_words(findings_of(column), list(summaries))),
                [answer for answer in standing if answer.profile_id == column.profile.pk],
                [clash.academic for clash in clashes if clash.profile_id == column.profile.pk],
            )
            for column in columns
        ]

    @cached_property
    def career(self) -> list[tuple[Stay, SafeString]]:
        return [(stay, self.axis.band(stay.years)) for stay in self.stays if stay.years]

    @cached_property
    def rows(self) -> dict[str, bool]:
        """Which rows have something to say in any column."""
        portraits = self.portraits
        return {
            "evidence": any("evidence" in portrait.sentences or portrait.opinion for portrait in portraits),
            "answers": any(portrait.answers for portrait in portraits),
            "papers": any(portrait.summary.total for portrait in portraits),
        }

    def _clashes(self, columns: Sequence[Column]) -> list[Doubt]:
        if not (profiles := [column.profile for column in columns if column.reason == Doubt.Reason.CLASH]):
            return []
        clashes = Doubt.objects.filter(profile__in=profiles, reason=Doubt.Reason.CLASH)
        return list(clashes.exclude(academic=self.academic).select_related("academic"))

    def _owners(self, summaries: Collection[Summary], links: QuerySet[Link]) -> dict[str, Coauthor]:
        share = COAUTHORS_LOOKED_UP // max(len(summaries), 1)
        ids = {author_id for summary in summaries for author_id, _ in summary.coauthors.most_common(share)}
        links = links.filter(profile__source=self.source, profile__author_id__in=ids, whole=True)
        columns = ("profile__author_id", "academic", "academic__given", "academic__surname", "academic__field")
        return {
            author_id: Coauthor(pk, f"{given} {surname}", field)
            for author_id, pk, given, surname, field in links.exclude(academic=self.academic).values_list(*columns)
        }


def _coauthors(summary: Summary, owners: dict[str, Coauthor], own_field: str) -> dict[str, list[Count]]:
    """Those of the academic's own field first."""
    papers: Counter[Coauthor] = Counter()
    for author_id in sorted(owners.keys() & summary.coauthors.keys()):
        papers[owners[author_id]] += summary.coauthors[author_id]
    fields: dict[str, list[Count]] = {}
    for (_academic, name, field), number in sorted(
        papers.most_common(COAUTHORS_SHOWN), key=lambda entry: entry[0].field != own_field
    ):
        fields.setdefault(field, []).append(Count(name, number))
    return fields


def _by_row(sentences: Iterable[Sentence]) -> dict[str, list[Sentence]]:
    rows: dict[str, list[Sentence]] = {}
    for sentence in sentences:
        rows.setdefault(ROW_OF.get(sentence.kind, "evidence"), []).append(sentence)
    return rows


def address_of(source: str, author_id: str) -> str:
    """The source's own page; none for papers that LEAD has grouped."""
    return "" if is_cluster(author_id) else ADDRESSES[source] + quote(author_id, safe="")


def findings_of(column: Column) -> list[dict[str, Any]]:
    return column.candidate.evidence if column.candidate else []


def finding(column: Column, kind: str) -> dict[str, Any]:
    return values_of(findings_of(column), kind)


def groups_of(column: Column, summary: Summary) -> list[Group]:
    groups, found = [], finding(column, "mixed").get("groups", ())
    for keys in found:
        read = {key: summary.papers[key] for key in map(int, keys) if key in summary.papers}
        groups.append(
            Group(keys, summarise(column.profile.author_id, read, len(keys) - len(read), 2 if len(found) < 3 else 1))
        )
    return groups
