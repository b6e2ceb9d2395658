"""All of a profile's papers, for a curator to read and to choose among."""

from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote

from annotation.dossier.comparison import finding
from annotation.dossier.summaries import signature
from annotation.sheets import Column
from matching.models import Profile
from matching.papers.reading import papers_of
from matching.sources.paper import paper_key


class Entry(NamedTuple):
    key: str
    year: str
    title: str
    address: str
    details: str


def entries_of(profile: Profile) -> Iterator[Entry]:
    """Newest first."""
    for paper in papers_of(profile.source, [profile.author_id])[profile.author_id]:
        author = signature(paper, profile.author_id)
        places = [place.name or place.city for place in author.affiliations] if author else []
        others = [other.surname for other in paper.authors[:5] if other is not author and other.surname]
        coauthors = ", ".join(others) + ("…" if (paper.author_count or len(paper.authors)) > 5 else "")
        yield Entry(
            str(paper_key(paper.source, paper.id)),
            str(paper.year or ""),
            paper.title or paper.id,
            f"https://doi.org/{quote(paper.doi)}" if paper.doi else "",
            " · ".join(filter(None, (paper.venue, coauthors, *places[:2]))),
        )


def entries_by_group(column: Column) -> list[tuple[int, list[Entry]]]:
    """Groups are numbered from 1. Papers that no run has grouped come last, under 0."""
    groups = finding(column, "mixed").get("groups", ())
    numbers = {key: number for number, keys in enumerate(groups, 1) for key in keys}
    grouped: dict[int, list[Entry]] = {number: [] for number in (*range(1, len(groups) + 1), 0)}
    for entry in entries_of(column.profile):
        grouped[numbers.get(entry.key, 0)].append(entry)
    return [(number, entries) for number, entries in grouped.items() if entries]
