"""The corpus as matrices: a cache on disk, keyed by the corpus's version. The database stays the source of truth."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from matching.jobs import Work
from matching.methods.corpus import LAYOUT, Corpus
from matching.methods.memory import Memory
from matching.methods.parts import Part, read_part
from matching.papers.reading import all_papers, corpus_version, paper_counts
from matching.sources.paper import PackedPaper

PAPERS_IN_A_PART = 50_000
ACTIVITY = "Building matrices"


def load_corpus(work: Work, source: str) -> Corpus:
    version = f"{LAYOUT}-{corpus_version(source)}"
    folder = cache_folder(source) / version
    with suppress(FileNotFoundError):
        return Corpus.load(folder)
    corpus = _build(work, source, version)
    for stale in set(cache_folder(source).glob("*-*")) - {folder}:
        shutil.rmtree(stale, ignore_errors=True)
    with suppress(OSError), tempfile.TemporaryDirectory(dir=folder.parent) as scratch:  # A cache may go unwritten.
        draft = Path(scratch) / "draft"
        draft.mkdir()
        corpus.save(draft)
        draft.rename(folder)
        return Corpus.load(folder)
    return corpus


def prepare_part(work: Work, source: str, version: str, number: int, parts: int) -> None:
    """A step for any worker. Where workers share no folder, the run does not find the part, and reads it itself."""
    _part(work, source, version, number, parts)


def _build(work: Work, source: str, version: str) -> Corpus:
    cache_folder(source).mkdir(parents=True, exist_ok=True)
    parts = 1 + paper_counts()[source] // PAPERS_IN_A_PART
    if parts == 1:
        return Corpus.from_papers(_papers(work, source, 0, 1))
    steps = [{"source": source, "version": version, "number": number, "parts": parts} for number in range(parts)]
    work.gather(ACTIVITY, prepare_part, steps)
    return Corpus.from_parts([_part(work, source, version, number, parts) for number in range(parts)])


def _part(work: Work, source: str, version: str, number: int, parts: int) -> Part:
    folder = cache_folder(source) / f"{version}-parts"
    folder.mkdir(parents=True, exist_ok=True)
    return Memory(folder).recall(f"{number}of{parts}", lambda: read_part(_papers(work, source, number, parts)))


def _papers(work: Work, source: str, number: int, parts: int) -> Iterator[PackedPaper]:
    total = paper_counts()[source] // parts
    for done, paper in enumerate(all_papers(source, number, parts)):
        if done % 1000 == 0:
            work.progress(ACTIVITY, min(done, total), total)
        yield paper


def cache_folder(source: str) -> Path:
    return Path(settings.LEAD_HOME) / "matrices" / source
