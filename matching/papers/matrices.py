"""The corpus as matrices: a cache on disk, keyed by the corpus's version. The database stays the source of truth."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from matching.jobs import Work
from matching.methods.corpus import LAYOUT, Corpus
from matching.papers.reading import all_papers, corpus_version, paper_counts
from matching.sources.paper import PackedPaper


def load_corpus(work: Work, source: str) -> Corpus:
    cache = Path(settings.LEAD_HOME) / "matrices" / source
    folder = cache / f"{LAYOUT}-{corpus_version(source)}"
    with suppress(FileNotFoundError):
        return Corpus.load(folder)
    corpus = Corpus.from_papers(_with_progress(work, source))
    for stale in cache.glob("*-*"):
        shutil.rmtree(stale, ignore_errors=True)
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as scratch, suppress(OSError):  # A cache may fail to be written.
        draft = Path(scratch) / "draft"
        draft.mkdir()
        corpus.save(draft)
        draft.rename(folder)
        return Corpus.load(folder)
    return corpus


def _with_progress(work: Work, source: str) -> Iterator[PackedPaper]:
    total = paper_counts()[source]
    for done, paper in enumerate(all_papers(source)):
        if done % 1000 == 0:
            work.progress("Building matrices", done, total)
        yield paper
