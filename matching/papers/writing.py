"""Storing papers in short writes that become visible together."""

import logging
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from itertools import starmap
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from django.db.models import Q

from matching.database import chunks, exclusively, insert_rows
from matching.errors import Refused, Rejected
from matching.jobs import Work
from matching.models import Batch, Byline, Job, StoredPaper
from matching.papers.reading import KEYS, paper_counts, unpack, visible_papers
from matching.registry.names import fold
from matching.sources.files import read_papers
from matching.sources.paper import NAMESPACE_BITS, NO_ID, Author, PackedPaper, Paper, is_cluster, pack, paper_key

logger = logging.getLogger(__name__)
# The index is written out when it holds this many names, which bounds an import's memory.
NAMES_IN_MEMORY = 1_000_000
# Each write rewrites much of the index of keys, and on SQLite keeps curators waiting for a tenth of a second.
PAPERS_IN_A_WRITE = 4000
MAX_REJECTED = 100_000


def import_papers(work: Work, files: list[list[str]]) -> dict[str, Any]:
    """The job behind `import_papers`. `files` are pairs of path and name."""
    rejected: list[Rejected] = []
    counts = store_papers(work, good_papers(files, rejected))
    return {**counts, "papers": paper_counts().total(), "rejected": rejected}


def good_papers(
    files: list[list[str]], rejected: list[Rejected], warn: Callable[[str], None] = logger.warning
) -> Iterable[Paper]:
    """The files' papers. Their bad rows go into `rejected`."""
    for path, name in files:
        for item in read_papers(Path(path), name, warn):
            if isinstance(item, Paper):
                yield item
            elif len(rejected) < MAX_REJECTED:
                rejected.append(item)
            else:
                raise Refused(f"{name}: over {MAX_REJECTED:,} rows are bad; the last: {item['reason']}")


def store_papers(work: Work, papers: Iterable[Paper], activity: str = "Storing papers") -> dict[str, int]:
    """Stores all or none. A paper that is already there is merged with its new version."""
    for abandoned in Batch.objects.filter(Q(job=work.job) | ~Q(job__state=Job.State.RUNNING), visible=False):
        _discard(abandoned)
    writer = _Writer(Batch.objects.create(job=work.job))
    try:
        for chunk in chunks(map(pack, papers), PAPERS_IN_A_WRITE):
            writer.add(chunk)
            work.progress(activity, writer.read)
        writer.write_index()
        with exclusively("papers"):
            work.check()
            writer.publish()
    except Exception:
        # A commit may have gone through although its answer was lost.
        if Batch.objects.filter(pk=writer.batch.pk, visible=False).exists():
            _discard(writer.batch)
        raise
    return {"read": writer.read, "added": writer.added.total(), "updated": len(writer.replaced)}


def merge(old: PackedPaper, new: PackedPaper) -> PackedPaper:
    """The newer version wins wherever it says something. References are kept for each namespace."""
    changes = {name: value for name, value in msgspec.structs.asdict(new.paper).items() if value}
    if _identified(new.paper) < _identified(old.paper) and (_cut(new.paper) or not _identified(new.paper)):
        changes.pop("authors", None)
    elif new.paper.authors:
        changes["authors"] = _keeping_clusters(old.paper, new.paper)
    kept = ~np.isin(old.references & NAMESPACE_BITS, new.references & NAMESPACE_BITS)
    references = np.concatenate([old.references[kept], new.references])
    references = references[np.argsort(references & NAMESPACE_BITS, kind="stable")]
    return PackedPaper(msgspec.structs.replace(old.paper, **changes), references)


def _identified(paper: Paper) -> int:
    return sum(author.id is not None and not is_cluster(author.id) for author in paper.authors)


def _keeping_clusters(old: Paper, new: Paper) -> tuple[Author, ...]:
    """An author who still has no id stays in the profile that clustering gave them."""
    clusters = defaultdict(list)
    for author in old.authors:
        if author.id and is_cluster(author.id):
            clusters[author.given, author.surname].append(author.id)
    if not clusters:
        return new.authors
    return tuple(
        msgspec.structs.replace(author, id=ids.pop(0))
        if not author.id and (ids := clusters.get((author.given, author.surname)))
        else author
        for author in new.authors
    )


def _cut(paper: Paper) -> bool:
    return (paper.author_count or 0) > len(paper.authors)


class _Writer:
    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        self.read = 0
        self.added: Counter[str] = Counter()
        self.replaced: list[int] = []
        self._earlier = list(Batch.objects.filter(visible=True).values_list("pk", flat=True))
        self._index: dict[tuple[str, str, str, str], array[int]] = defaultdict(partial(array, "q"))

    def add(self, papers: Iterable[PackedPaper]) -> None:
        fresh: dict[int, PackedPaper] = {}
        for packed in papers:
            key = paper_key(packed.paper.source, packed.paper.id)
            fresh[key] = merge(fresh[key], packed) if key in fresh else packed
            self.read += 1
        self.added.update(packed.paper.source for packed in fresh.values())
        hidden = Batch.objects.filter(visible=False).exclude(pk=self.batch.pk)
        stored = StoredPaper.objects.filter(key__in=fresh).exclude(batch__in=hidden).order_by("pk")
        latest = {row[0]: row for row in stored.values_list("key", "pk", "record", "references")}
        for key, row_id, record, references in latest.values():
            old = unpack(record, references)
            fresh[key] = merge(old, fresh[key])
            self.added[old.paper.source] -= 1
            if fresh[key].paper == old.paper and np.array_equal(fresh[key].references, old.references):
                del fresh[key]
            else:
                self.replaced.append(row_id)
        self._write(fresh)

    def _write(self, papers: dict[int, PackedPaper]) -> None:
        # Made one by one, so that PostgreSQL stores a row while the next is being made.
        rows = starmap(self._row, papers.items())
        insert_rows(StoredPaper, ("batch_id", "source", "key", "references", "record"), rows)
        if len(self._index) > NAMES_IN_MEMORY:
            self.write_index()

    def _row(self, key: int, packed: PackedPaper) -> tuple[int, str, int, bytes, bytes]:
        paper, references = packed
        self.batch.added[paper.source] = 0
        for author in paper.authors:
            self._index[paper.source, author.id or NO_ID, author.given or "", author.surname or ""].append(key)
        return (
            self.batch.pk,
            paper.source,
            key,
            references.astype(KEYS, copy=False).tobytes(),
            msgspec.json.encode(paper),
        )

    def write_index(self) -> None:
        columns = ("batch_id", "source", "author_id", "given", "surname", "surname_key", "paper_keys")
        surname_key = lru_cache(maxsize=None)(fold)
        for names in chunks(sorted(self._index), 10_000):
            rows = [(self.batch.pk, *name, surname_key(name[3])[:100], self._index[name].tobytes()) for name in names]
            insert_rows(Byline, columns, rows)
        self._index.clear()

    def publish(self) -> None:
        self._absorb_rivals()
        for chunk in chunks(self.replaced):
            StoredPaper.objects.filter(pk__in=chunk).delete()
        self.batch.added = {source: self.added[source] for source in self.batch.added}
        self.batch.visible = True
        self.batch.save()

    def _absorb_rivals(self) -> None:
        """Merges with the versions of these papers that other jobs published meanwhile."""
        rivals = set(Batch.objects.filter(visible=True).values_list("pk", flat=True)).difference(self._earlier)
        if not rivals:
            return
        own = StoredPaper.objects.filter(batch=self.batch)
        for rival in list(visible_papers().filter(batch__in=rivals, key__in=own.values("key"))):
            versions = list(StoredPaper.objects.filter(key=rival.key).filter(batch=self.batch).order_by("pk"))
            mine = versions[-1]
            merged = merge(unpack(rival.record, rival.references), unpack(mine.record, mine.references))
            self.replaced += [rival.pk, mine.pk]
            self._write({rival.key: merged})
        self.write_index()
        # Which papers are new can no longer be told from what was there at the start.
        others = paper_counts()
        for source in self.batch.added:
            stored = StoredPaper.objects.filter(Q(batch=self.batch) | Q(batch__visible=True), source=source)
            self.added[source] = stored.values("key").distinct().count() - others[source]


def _discard(batch: Batch) -> None:
    for model in (StoredPaper, Byline):
        rows = model._default_manager.filter(batch=batch)
        while doomed := list(rows.values_list("pk", flat=True)[:2000]):
            model._default_manager.filter(pk__in=doomed).delete()
    batch.delete()
