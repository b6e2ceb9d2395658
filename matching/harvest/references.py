"""References for Scopus papers: from OpenAlex by DOI, 100 papers a request, or from Scopus, one paper a request."""

from collections.abc import Callable, Iterable, Iterator

from matching.database import chunks
from matching.harvest.asking import Harvester
from matching.harvest.pending import BY_DOI, References, Scope, fetched_since, mark_fetched
from matching.models import FetchedPaper
from matching.papers.reading import unpack, visible_papers
from matching.papers.writing import store_papers
from matching.sources import openalex
from matching.sources.paper import NAMESPACE_BITS, PackedPaper, Paper, namespace_code, paper_key

Part = FetchedPaper.Part
WAVES = {Part.OPENALEX_REFERENCES: 10_000, Part.SCOPUS_REFERENCES: 1_000}


def keys_lacking(scope: Scope, part: Part, profiles: Iterable[str]) -> list[int]:
    keys = scope.paper_keys(profiles)
    # OpenAlex matches more references as time passes; those in Scopus are too dear to ask for twice.
    if part == Part.OPENALEX_REFERENCES:
        return sorted(keys - fetched_since(part, keys, scope.stale_before))
    return sorted(keys - fetched_since(part, keys))


def fetch_references(harvester: Harvester) -> None:
    scope = harvester.scope
    if scope.references in BY_DOI:
        _fetch(harvester, "Fetching references from OpenAlex", Part.OPENALEX_REFERENCES, _by_doi, scope.profiles())
    if scope.references in (References.COMPLETE, References.UNDECIDED):
        profiles = scope.profiles() if scope.references == References.COMPLETE else scope.undecided_profiles()
        _fetch(harvester, "Fetching references from Scopus", Part.SCOPUS_REFERENCES, _from_scopus, profiles)


def _fetch(
    harvester: Harvester,
    activity: str,
    part: Part,
    additions: Callable[[Harvester, list[PackedPaper]], Iterator[Paper]],
    profiles: Iterable[str],
) -> None:
    """`additions` gives, for each paper that it has dealt with, a version that holds only what is new."""
    keys = keys_lacking(harvester.scope, part, profiles)
    for number, wave in enumerate(chunks(keys, WAVES[part])):
        harvester.report(activity, number * WAVES[part], len(keys))
        rows = visible_papers().filter(key__in=wave).order_by("key").values_list("record", "references")
        done = list(additions(harvester, [unpack(bytes(record), bytes(cited)) for record, cited in rows]))
        if news := [paper for paper in done if paper.references or paper.subjects]:
            store_papers(harvester.work, news, "Storing references")
        with harvester.recording():
            mark_fetched(part, [paper_key(paper.source, paper.id) for paper in done])
        harvester.count(papers_given_references=sum(bool(paper.references) for paper in done))


def _by_doi(harvester: Harvester, stored: list[PackedPaper]) -> Iterator[Paper]:
    client = harvester.clients.openalex
    dois = list(dict.fromkeys(paper.doi for paper, _ in stored if paper.doi))
    answered = harvester.ask("DOI", lambda batch: client.cited_by_doi(batch).items(), openalex.doi_batches(dois))
    found = {doi: facts for _, answer in answered for doi, facts in answer}
    for paper, _ in stored:
        if ("DOI", paper.doi) not in harvester.failures:
            references, subjects = found.get(paper.doi or "", ((), ()))
            # Scopus Search gives no subject codes, and OpenAlex uses the same ones.
            subjects = () if paper.subjects else subjects
            yield Paper(paper.id, "", (), subjects=subjects, references=references, reference_source="openalex")


def _from_scopus(harvester: Harvester, stored: list[PackedPaper]) -> Iterator[Paper]:
    lacking = []
    for paper, references in stored:
        if namespace_code("scopus") in references & NAMESPACE_BITS:
            yield Paper(paper.id, "", ())
        elif (paper.year or harvester.scope.since) >= harvester.scope.since:
            lacking.append(paper.id)
    for id, whole in harvester.ask_each("paper", harvester.clients.scopus.whole_paper, lacking).items():
        yield Paper(id, "", (), subjects=whole.subjects, references=whole.references) if whole else Paper(id, "", ())
