"""Finding stored papers and the profiles that signed them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

import msgspec
import numpy as np
from django.db.models import QuerySet
from xxhash import xxh3_64_hexdigest

from matching.database import chunks
from matching.models import Batch, Byline, RegistryId, Source, StoredPaper
from matching.sources.paper import Author, PackedPaper, Paper

KEYS = np.dtype("<i8")
_decode = msgspec.json.Decoder(Paper).decode


def visible_papers() -> QuerySet[StoredPaper]:
    # Asked this way round, the database finds papers by their key and not by their batch.
    return StoredPaper.objects.exclude(batch__in=Batch.objects.filter(visible=False))


def visible_bylines(source: str) -> QuerySet[Byline]:
    return Byline.objects.filter(source=source).exclude(batch__in=Batch.objects.filter(visible=False))


def unpack(record: bytes | memoryview, references: bytes | memoryview) -> PackedPaper:
    return PackedPaper(_decode(record), np.frombuffer(references, KEYS))


def paper_counts() -> Counter[str]:
    """How many papers each source that is present has."""
    counts: Counter[str] = Counter()
    for added in Batch.objects.filter(visible=True).values_list("added", flat=True):
        counts.update(added)
    return counts


def default_source() -> str:
    """The only source present, else Scopus."""
    present = set(paper_counts()) or set(RegistryId.objects.values_list("profile__source", flat=True).distinct())
    return present.pop() if len(present) == 1 else Source.SCOPUS.value


def corpus_version(source: str) -> str:
    batches = Batch.objects.filter(visible=True, added__has_key=source).order_by("pk").values_list("uid", flat=True)
    return xxh3_64_hexdigest(b"".join(uid.bytes for uid in batches))


def all_papers(source: str, part: int = 0, parts: int = 1) -> Iterator[PackedPaper]:
    """Or one of so many equal parts. In the order of their keys, so that the order of imports changes no result."""
    last, end = ((number << 63) // parts - 1 for number in (part, part + 1))
    rows = visible_papers().filter(source=source, key__lte=end)
    papers = rows.order_by("key").values_list("key", "record", "references")
    # Page by page: on SQLite, a connection that is in the middle of a read cannot report progress.
    while page := list(papers.filter(key__gt=last)[:2000]):
        yield from (unpack(record, references) for _, record, references in page)
        last = page[-1][0]


def papers_by_key(keys: Iterable[int]) -> dict[int, Paper]:
    return {
        key: _decode(record)
        for chunk in chunks(keys, 10_000)
        for key, record in visible_papers().filter(key__in=chunk).values_list("key", "record")
    }


def paper_keys_of(source: str, author_ids: Iterable[str]) -> dict[str, set[int]]:
    """From the index alone, which still lists a paper that a later import gave to someone else."""
    keys: dict[str, set[int]] = defaultdict(set)
    for chunk in chunks(author_ids):
        rows = visible_bylines(source).filter(author_id__in=chunk).values_list("author_id", "paper_keys")
        for author_id, packed in rows:
            keys[author_id].update(np.frombuffer(packed, KEYS).tolist())
    return keys


def papers_of(source: str, author_ids: Iterable[str]) -> dict[str, list[Paper]]:
    """Each profile's papers, newest first."""
    wanted = list(author_ids)
    keys = paper_keys_of(source, wanted)
    papers = papers_by_key(set().union(*keys.values()))
    return {
        author_id: sorted(
            (paper for key in keys[author_id] if signature(paper := papers[key], author_id)),
            key=lambda paper: (-(paper.year or 0), paper.id),
        )
        for author_id in wanted
    }


def signature(paper: Paper, author_id: str) -> Author | None:
    return next((author for author in paper.authors if author.id == author_id), None)
