"""Jobs that read uploaded files as an import would, and store nothing."""

from collections import Counter
from typing import Any

from matching.errors import Rejected
from matching.jobs import Work
from matching.papers.writing import good_papers
from matching.registry.importing import SAMPLE_ROWS, Files, Supplied, preview

MOST_WARNINGS = 20


def preview_registry(work: Work, files: Files, supplied: Supplied | None = None) -> dict[str, Any]:
    return preview(files, supplied=supplied, progress=work.progress)


def preview_papers(work: Work, files: list[list[str]]) -> dict[str, Any]:
    rejected: list[Rejected] = []
    warnings: list[str] = []
    sample: list[dict[str, Any]] = []
    sources: Counter[str] = Counter()
    years: set[int] = set()
    with_references = with_ids = 0
    for read, paper in enumerate(good_papers(files, rejected, warnings.append)):
        work.progress("Reading papers", read)
        sources[paper.source] += 1
        years.add(paper.year or 0)
        with_references += bool(paper.references)
        with_ids += any(author.id for author in paper.authors)
        if read < SAMPLE_ROWS:
            authors = [f"{author.given or ''} {author.surname or ''}".strip() for author in paper.authors[:4]]
            sample.append({"title": paper.title, "year": paper.year, "venue": paper.venue, "authors": authors})
    return {
        "read": sources.total(),
        "sources": sources,
        "years": sorted(years - {0}),
        "with_references": with_references,
        "with_ids": with_ids,
        "sample": sample,
        "warnings": warnings[:MOST_WARNINGS],
        "rejected": rejected,
    }
