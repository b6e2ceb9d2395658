"""An academic beside their profiles, as the aligned columns that a page draws."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import quote

from django.db.models import Prefetch, QuerySet
from django.utils.safestring import SafeString

from annotation.dossier.careers import Axis, Stay, stays_of
from annotation.dossier.evidence import Sentence, in_words
from annotation.dossier.summaries import Place, Summary, summaries_of, summarise
from annotation.models import Answer, Judgement
from annotation.sheets import Column
from matching.models import Academic, Link, Profile, Source
from matching.sources.paper import is_cluster

ADDRESSES: dict[str, str] = {
    Source.SCOPUS: "https://www.scopus.com/authid/detail.uri?authorId=",
    Source.OPENALEX: "https://openalex.org/",
}
PLACES_SHOWN = 3
COAUTHORS_LOOKED_UP = 2000


class Coauthor(NamedTuple):
    academic: Academic
    papers: int
    same_field: bool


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
    coauthors: list[Coauthor]
    answers: list[Answer]  # curators', the latest first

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

    @cached_property
    def evidence(self) -> list[Sentence]:
        return in_words(self.column.candidate.evidence if self.column.candidate else ())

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
        marked = [(place, place.is_university and bool(place.universities & own)) for place in self.summary.places]
        shown = sorted(marked, key=lambda entry: not entry[1])[:PLACES_SHOWN]
        return [Line(place, self.axis.band(place.years), is_own) for place, is_own in shown]

    @property
    def other_places(self) -> int:
        return len(self.summary.places) - len(self.lines)


class Comparison:
    """A blind one leaves out others' automatic links too, since they tell what the machine made of these profiles."""

    def __init__(
        self,
        academic: Academic,
        source: str,
        columns: Sequence[Column],
        history: Iterable[Judgement] = (),
        *,
        blind: bool = False,
    ) -> None:
        self.academic, self.source, self.blind = academic, source, blind
        self.stays = stays_of(academic.positions.defer("columns"))
        summaries = summaries_of(source, [column.profile.author_id for column in columns])
        self.axis = Axis.over(
            {year for dated in (*summaries.values(), *self.stays) for year in dated.years},
        )
        owners = self._owners(summaries.values())
        standing = [answer for judgement in history if not judgement.undone_at for answer in judgement.answers.all()]
        self.portraits = [
            Portrait(
                column,
                summary := summaries[column.profile.author_id],
                self.axis,
                self.stays,
                self._coauthors(summary, owners),
                [answer for answer in standing if answer.profile_id == column.profile.pk],
            )
            for column in columns
        ]

    @cached_property
    def namesakes(self) -> list[Academic]:
        owned = Prefetch("links", links_in_view(self.source, self.blind).select_related("profile"), to_attr="owned")
        return list(namesakes_of(self.academic).prefetch_related(owned))

    @cached_property
    def career(self) -> list[tuple[Stay, SafeString]]:
        return [(stay, self.axis.band(stay.years)) for stay in self.stays if stay.years]

    @cached_property
    def rows(self) -> dict[str, bool]:
        """Which rows have something to say in any column."""
        portraits = self.portraits
        return {
            "evidence": any(portrait.evidence or portrait.opinion for portrait in portraits),
            "answers": any(portrait.answers for portrait in portraits),
            "papers": any(portrait.summary.total for portrait in portraits),
        }

    def _owners(self, summaries: Collection[Summary]) -> dict[str, Academic]:
        share = COAUTHORS_LOOKED_UP // max(len(summaries), 1)
        ids = {author_id for summary in summaries for author_id, _ in summary.coauthors.most_common(share)}
        links = links_in_view(self.source, self.blind).filter(profile__author_id__in=ids, whole=True)
        columns = ("profile__author_id", "academic", "academic__given", "academic__surname", "academic__field")
        return {
            author_id: Academic(pk=pk, uid="", given=given, surname=surname, field=field)
            for author_id, pk, given, surname, field in links.values_list(*columns)
            if pk != self.academic.pk
        }

    def _coauthors(self, summary: Summary, owners: dict[str, Academic]) -> list[Coauthor]:
        found: dict[int, Coauthor] = {}
        for author_id, papers in summary.coauthors.most_common():
            if person := owners.get(author_id):
                same_field = bool(person.field) and person.field == self.academic.field
                found.setdefault(person.pk, Coauthor(person, papers, same_field))
        return list(found.values())


def links_in_view(source: str, blind: bool) -> QuerySet[Link]:
    links = Link.objects.filter(profile__source=source)
    return links.filter(origin=Link.Origin.REGISTRY) if blind else links


def namesakes_of(academic: Academic) -> QuerySet[Academic]:
    return Academic.objects.present().filter(name_key=academic.name_key).exclude(pk=academic.pk).order_by("pk")


def address_of(source: str, author_id: str) -> str:
    """The source's own page; none for papers that LEAD has grouped."""
    return "" if is_cluster(author_id) else ADDRESSES[source] + quote(author_id, safe="")


def finding(column: Column, kind: str) -> dict[str, Any]:
    findings = column.candidate.evidence if column.candidate else ()
    return next((found["values"] for found in findings if found["kind"] == kind), {})


def groups_of(column: Column, summary: Summary) -> list[Group]:
    groups = []
    for keys in finding(column, "mixed").get("groups", ()):
        read = {key: summary.papers[key] for key in map(int, keys) if key in summary.papers}
        groups.append(Group(keys, summarise(column.profile.author_id, read, len(keys) - len(read))))
    return groups
