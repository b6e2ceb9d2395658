"""Fetching the papers of profiles."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

from django.utils import timezone

from matching.database import chunks
from matching.harvest.asking import Harvester
from matching.harvest.pending import NEVER, References, fetched_since, mark_fetched
from matching.models import Academic, FetchedPaper, Move, Profile, Sighting, Source
from matching.papers.reading import papers_by_key, papers_of
from matching.papers.writing import store_papers
from matching.profiles import profile_ids
from matching.registry.names import NameIndex, fold
from matching.sources import openalex, scopus
from matching.sources.paper import Author, Paper, paper_key

WAVE = 400
# Both sources' lists stop at this many authors.
LISTED_AUTHORS = 100
Part = FetchedPaper.Part


def fetch_papers(harvester: Harvester) -> None:
    """Until no profile is left: one that turns out to be merged or split brings its successors."""
    scope, tried = harvester.scope, set[str]()
    while pending := _without(wanted := scope.profiles(), scope.fetched_profiles() | tried):
        fetcher = _Fetcher(harvester, set(wanted))
        for number, wave in enumerate(chunks(pending, WAVE)):
            harvester.report("Fetching the profiles' papers", len(wanted) - len(pending) + number * WAVE, len(wanted))
            fetcher.fetch(wave)
        tried.update(pending)


def _without(profiles: list[str], done: set[str]) -> list[str]:
    return [profile for profile in profiles if profile not in done]


class _Fetcher:
    def __init__(self, harvester: Harvester, wanted: set[str]) -> None:
        self.harvester, self.scope, self.wanted = harvester, harvester.scope, wanted
        self.is_scopus = self.scope.source == Source.SCOPUS
        self.is_academic = lru_cache(1 << 16)(lambda given, surname: bool(self.names.find(given, surname)))
        sighted = Sighting.objects.filter(source=self.scope.source, orcid="", at__gte=harvester.begun_at)
        self.alive = {id for ids in sighted.values_list("author_ids", flat=True) for id in ids}

    @cached_property
    def names(self) -> NameIndex:
        return NameIndex(list(Academic.objects.present().values_list("given", "surname")))

    def fetch(self, profiles: list[str]) -> None:
        harvester, source = self.harvester, self.scope.source
        self.read: dict[str, Paper] = {}
        self.stored: dict[str, Paper] = {}
        self.complete = set(filter(scopus.is_id if self.is_scopus else openalex.is_id, profiles))
        for profile in set(profiles) - self.complete:
            harvester.failures["profile", profile] = f"this is no {Source(source).label} id"

        listed = self._fetch_papers_of([profile for profile in profiles if profile in self.complete], self.scope.since)
        # A stored paper that the source has since dropped is no sign that its authors' ids still exist.
        signed = {
            author.id for id, paper in (self.stored | self.read).items() if id in listed for author in paper.authors
        }
        silent = [profile for profile in profiles if profile in self.complete and profile not in signed]
        fates = harvester.ask_each("profile", harvester.client.fate, _without(silent, self.alive))
        self.complete -= set(silent) - self.alive - fates.keys()
        # With nothing in these years, a profile's older papers are all that there is to judge it by.
        self._fetch_papers_of(
            [one for one in silent if one in self.alive or (one in fates and fates[one].exists)], None
        )

        # Moves show only against the stored versions, so they are written down before those are replaced.
        self._record_moves({move for paper in self.read.values() for move in self._moves(paper)}, again=True)
        if self.read:
            stored = store_papers(harvester.work, self.read.values(), "Storing papers")
            harvester.count(papers_added=stored["added"])
        with harvester.recording():
            gone = {old: fate.successors for old, fate in fates.items() if not fate.exists}
            gone |= {old: (new,) for new, fate in fates.items() for old in fate.absorbed if old in self.wanted}
            self._record_moves({(old, new) for old, heirs in gone.items() for new in ("", *heirs)}, again=False)
            mark_fetched(Part.RECORD, [paper_key(source, id) for id in self.read])
            rows = profile_ids(source, self.complete).values()
            Profile.objects.filter(pk__in=rows).update(fetched_at=timezone.now())
        harvester.count(profiles=len(self.complete))

    def _fetch_papers_of(self, profiles: list[str], since: int | None) -> set[str]:
        """Gives the ids of the papers that the source lists for these profiles."""
        harvester, client = self.harvester, self.harvester.client
        at_hand: dict[str, Paper] = {}
        if isinstance(client, scopus.Scopus):
            batches = chunks(profiles, scopus.PROFILES_A_QUERY)
            listed = harvester.ask("profile", lambda batch: client.paper_ids(batch, since), batches)
        else:
            pages = harvester.ask(
                "profile", lambda batch: client.papers_of(batch, since), chunks(profiles, openalex.PAGE)
            )
            at_hand = {paper.id: paper for _, papers in pages for paper in papers}
            listed = [(batch, [paper.id for paper in papers]) for batch, papers in pages]
        self.complete -= set(profiles).difference(*(batch for batch, _ in listed))

        unread = list(dict.fromkeys(id for batch, ids in listed for id in self._unread(batch, ids)))
        size = scopus.PAPERS_A_REQUEST if self.is_scopus else openalex.PAGE
        for _, papers in harvester.ask(
            "paper", client.papers, chunks((id for id in unread if id not in at_hand), size)
        ):
            at_hand |= {paper.id: paper for paper in papers}
        fresh = {id: at_hand[id] for id in unread if id in at_hand}
        cut = [id for id, paper in fresh.items() if self._is_cut(paper)]
        for id, whole in harvester.ask_each("paper", client.whole_paper, cut).items():
            if whole:
                whole.author_count = max(whole.author_count or 0, fresh[id].author_count or 0)
                fresh[id] = self._trimmed(whole)
        self.read |= fresh
        for batch, ids in listed:
            if any(("paper", id) in harvester.failures and id not in fresh for id in ids):
                self.complete -= set(batch)
        return {id for _, ids in listed for id in ids}

    def _unread(self, profiles: Sequence[str], listed: list[str]) -> Iterator[str]:
        """The papers that must be read: new ones, stale ones, and those stored without their listed author."""
        source, stale_before, ours = self.scope.source, self.scope.stale_before, set(profiles)
        ids = list(listed)
        if stale_before != NEVER:  # A paper that is listed no more shows where a profile's papers have gone.
            ids += [paper.id for papers in papers_of(source, profiles).values() for paper in papers]
        keys = {id: paper_key(source, id) for id in sorted(set(ids)) if id not in self.read}
        stored = papers_by_key(keys.values())
        self.stored |= {paper.id: paper for paper in stored.values()}
        in_this_harvest = fetched_since(Part.RECORD, stored, self.harvester.begun_at)
        current = stored if stale_before == NEVER else fetched_since(Part.RECORD, stored, stale_before)
        for id, key in keys.items():
            if key in in_this_harvest:
                continue
            paper = stored.get(key)
            signed = paper and any(author.id in ours for author in paper.authors)
            if not (paper and signed and key in current and (paper.author_count or 0) <= len(paper.authors)):
                yield id

    def _is_cut(self, paper: Paper) -> bool:
        if self.is_scopus:
            return (paper.author_count or 0) > LISTED_AUTHORS
        return len(paper.authors) == LISTED_AUTHORS

    def _trimmed(self, paper: Paper) -> Paper:
        """Of a collaboration's thousands of authors, the first hundred and whoever may be an academic."""
        paper.authors = paper.authors[:LISTED_AUTHORS] + tuple(
            author
            for author in paper.authors[LISTED_AUTHORS:]
            if author.id in self.wanted or self.is_academic(author.given or "", author.surname or "")
        )
        # Scopus references on a few papers alone would only dilute the overlap of those from OpenAlex.
        if self.is_scopus and self.scope.references != References.COMPLETE:
            paper.references = ()
        return paper

    def _moves(self, paper: Paper) -> Iterator[tuple[str, str]]:
        """Bylines that have kept their name and changed their id."""
        if old := self.stored.get(paper.id):
            before, now = ({author.id: author for author in one.authors if author.id} for one in (old, paper))
            for gone in before.keys() - now.keys():
                heirs = [id for id in now.keys() - before.keys() if _initials(now[id]) == _initials(before[gone])]
                if len(heirs) == 1 and not self.wanted.isdisjoint((gone, heirs[0])):
                    yield gone, heirs[0]

    def _record_moves(self, moves: set[tuple[str, str]], *, again: bool) -> None:
        """With `again`, a move that was followed before counts as news."""
        rows = [Move(source=self.scope.source, old=old, new=new) for old, new in sorted(moves)]
        if again:
            unique = ["source", "old", "new"]
            Move.objects.bulk_create(rows, update_conflicts=True, unique_fields=unique, update_fields=["followed"])
        else:
            Move.objects.bulk_create(rows, ignore_conflicts=True)


def _initials(author: Author) -> tuple[str, str]:
    return fold(author.given or "")[:1], fold(author.surname or "")
