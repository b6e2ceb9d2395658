"""What is still to be fetched, read from the database in an order that does not change."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from matching.database import chunks
from matching.harvest.clients import apis
from matching.models import (
    Academic,
    Candidate,
    FetchedPaper,
    Link,
    Move,
    Nomination,
    Profile,
    RegistryId,
    Run,
    Sighting,
    Verdict,
)
from matching.papers.reading import paper_keys_of
from matching.sources import openalex
from matching.sources.paper import is_cluster

# The first year of the LEAD paper's window.
DEFAULT_SINCE = 2016
NEVER = datetime(1970, 1, 1, tzinfo=UTC)
# Colleagues side by side: they share papers, which one batch then lists once.
BY_COLLEAGUES = ("academic__university", "academic__field", "pk")


class References(StrEnum):
    """Where the references of Scopus papers come from. OpenAlex's own papers bring theirs."""

    OPENALEX = "openalex"
    UNDECIDED = "undecided"
    COMPLETE = "complete"
    NONE = "none"


BY_DOI = (References.OPENALEX, References.UNDECIDED)


@dataclass(frozen=True)
class Scope:
    source: str
    pairs: list[str] | None  # a gold standard's profiles, in place of a search for names
    references: References
    since: int
    stale_before: datetime = NEVER

    def academics_to_search(self) -> QuerySet[Academic]:
        academics = self._unsighted("")
        return academics if self.pairs is None else academics.none()

    def without_id(self, academics: QuerySet[Academic]) -> QuerySet[Academic]:
        # Not a subquery for each academic, which SQLite answers by reading every profile of the source.
        return academics.exclude(pk__in=RegistryId.objects.filter(profile__source=self.source).values("academic"))

    def searched_even_if_listed(self) -> QuerySet[Academic]:
        """OpenAlex's list of a university's authors lacks their profiles that never named it, which a search finds.

        So everyone without an id is searched for, if a day's credits pay for that.
        """
        academics = self.without_id(Academic.objects.present())
        affordable = academics.count() * openalex.CREDITS_A_NAME <= apis()["openalex"].quota
        return academics if affordable else academics.none()

    def orcids_to_look_up(self) -> QuerySet[Academic]:
        return self._unsighted(OuterRef("orcid")).exclude(orcid="")

    def _unsighted(self, orcid: str | OuterRef) -> QuerySet[Academic]:
        seen = Sighting.objects.filter(
            academic=OuterRef("pk"), source=self.source, orcid=orcid, at__gte=self.stale_before
        )
        return Academic.objects.present().filter(~Exists(seen)).order_by("university", "field", "pk")

    def profiles(self) -> list[str]:
        """Every profile whose papers are wanted, seeds first."""
        source = {"profile__source": self.source}
        sightings = Sighting.objects.filter(source=self.source).order_by(*BY_COLLEAGUES)
        claims: list[QuerySet[RegistryId | Link | Verdict | Nomination]] = [RegistryId.objects.filter(**source)]
        if self.pairs is None:
            claims += [model.objects.filter(**source) for model in (Link, Verdict, Nomination)]
        else:
            claims.append(Link.objects.filter(**source, origin=Link.Origin.VERDICT))
            sightings = sightings.exclude(orcid="")
        seeds, *others = (rows.order_by(*BY_COLLEAGUES).values_list("profile__author_id", flat=True) for rows in claims)
        wanted = [*seeds, *(self.pairs or ())]
        wanted += [id for ids in sightings.values_list("author_ids", flat=True) for id in ids]
        wanted += [id for ids in others for id in ids]
        heirs = defaultdict(list)
        for old, new in (
            Move.objects.filter(source=self.source).exclude(new="").order_by("pk").values_list("old", "new")
        ):
            heirs[old].append(new)
        for profile in wanted:  # The list grows while it is read, so that heirs' heirs are wanted too.
            wanted += heirs.pop(profile, ())
        return [profile for profile in dict.fromkeys(wanted) if not is_cluster(profile)]

    def fetched_profiles(self) -> set[str]:
        fetched = Profile.objects.filter(source=self.source, fetched_at__isnull=False)
        fresh = fetched.filter(fetched_at__gte=self.stale_before) | fetched.filter(successors__isnull=False)
        return set(fresh.values_list("author_id", flat=True))

    def undecided_profiles(self) -> set[str]:
        """Those whose references can change a decision: the last run's open candidates, and their fields' seeds."""
        run = Run.objects.current(self.source)
        open_ = Candidate.objects.filter(run=run, decision="review") if run else Candidate.objects.none()
        judged = Verdict.objects.filter(academic=OuterRef("academic"), profile=OuterRef("profile"))
        open_ = open_.exclude(reason__in=("no_papers", "namesakes", "elsewhere", "mixed")).filter(~Exists(judged))
        seeds = Link.objects.filter(profile__source=self.source, whole=True).exclude(origin=Link.Origin.RUN)
        fields = set(open_.values_list("academic__field", flat=True))
        seeds = seeds.filter(academic__field__in=fields - {""})
        # With no seed in its field, a candidate has no references to be compared with.
        open_ = open_.filter(academic__field__in=seeds.values("academic__field"))
        return {id for rows in (open_, seeds) for id in rows.values_list("profile__author_id", flat=True)}

    def paper_keys(self, profiles: Iterable[str]) -> set[int]:
        keys: set[int] = set()
        for chunk in chunks(profiles):
            keys.update(*paper_keys_of(self.source, chunk).values())
        return keys


def fetched_since(part: int, keys: Iterable[int], moment: datetime = NEVER) -> set[int]:
    rows = FetchedPaper.objects.filter(part=part, at__gte=moment).values_list("key", flat=True)
    return {key for chunk in chunks(keys, 10_000) for key in rows.filter(key__in=chunk)}


def mark_fetched(part: int, keys: Collection[int]) -> None:
    now = timezone.now()
    rows = [FetchedPaper(key=key, part=part, at=now) for key in keys]
    FetchedPaper.objects.bulk_create(rows, update_conflicts=True, unique_fields=["key", "part"], update_fields=["at"])
