"""Papers as a page reads them: within a budget, however large the profiles and however long the author lists."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from heapq import nsmallest
from itertools import accumulate

import msgspec
from django.db.models import QuerySet
from django.db.models.functions import Length

from matching.database import chunks
from matching.models import StoredPaper
from matching.papers.reading import signature, visible_papers
from matching.sources.paper import Author, Paper

PAPERS_A_PAGE, FEWEST_PAPERS = 500, 20
BYTES_A_PAGE = 4_000_000
FEWEST_LONG_PAPERS = 3
# Of a long record, only the first authors are decoded, and the one whose profile it is.
LONG_RECORD, FIRST_AUTHORS = 20_000, 4000  # bytes
# In a stored record this begins an author and nothing else, since a quotation mark within text is escaped.
NEXT_AUTHOR = b',{"id":'


class _Undecoded(Paper):
    authors: msgspec.Raw  # type: ignore[assignment]


_paper = msgspec.json.Decoder(Paper).decode
_undecoded = msgspec.json.Decoder(_Undecoded).decode
_authors = msgspec.json.Decoder(tuple[Author, ...]).decode


def samples(keys: Mapping[str, Collection[int]]) -> dict[str, dict[int, Paper]]:
    """Some papers of each profile, or all. Keys are hashes, so the lowest are a fair sample."""
    share = max(fair_share([len(own) for own in keys.values()], PAPERS_A_PAGE), FEWEST_PAPERS)
    chosen = {author_id: nsmallest(share, own) for author_id, own in keys.items()}
    sizes = dict(_stored(chosen).values_list("key", Length("record")))
    totals = {author_id: list(accumulate(sizes[key] for key in own)) for author_id, own in chosen.items()}
    share = fair_share([max(running, default=0) for running in totals.values()], BYTES_A_PAGE)
    for author_id, running in totals.items():
        del chosen[author_id][max(sum(total <= share for total in running), FEWEST_LONG_PAPERS) :]
    records = dict(_stored(chosen).values_list("key", "record"))
    return {author_id: {key: _decode(records[key], author_id) for key in own} for author_id, own in chosen.items()}


def fair_share(wants: Sequence[int], budget: int) -> int:
    """The most that each may have: the modest get all they want, and the others divide what is left."""
    left = budget
    for place, want in enumerate(sorted(wants)):
        if want > (share := left // (len(wants) - place)):
            return share
        left -= want
    return budget


def signed_papers(keys: Collection[int], author_id: str) -> Iterator[tuple[int, Paper, Author]]:
    """Those of these papers that bear the author id, a few in memory at a time."""
    for chunk in chunks(keys, 100):
        for key, record in visible_papers().filter(key__in=chunk).values_list("key", "record"):
            if author := signature(paper := _decode(record, author_id), author_id):
                yield key, paper, author


def _stored(chosen: Mapping[str, list[int]]) -> QuerySet[StoredPaper]:
    return visible_papers().filter(key__in={key for own in chosen.values() for key in own})


def _decode(record: bytes | memoryview, author_id: str) -> Paper:
    if len(record) < LONG_RECORD:
        return _paper(record)
    long = _undecoded(record)
    listed = bytes(long.authors)
    kept = listed[: listed.find(NEXT_AUTHOR, FIRST_AUTHORS)]
    if (own := listed.find(NEXT_AUTHOR + msgspec.json.encode(author_id), len(kept))) >= 0:
        kept += listed[own : listed.find(NEXT_AUTHOR, own + 1)]
    return msgspec.structs.replace(long, authors=_authors(kept + b"]"))
