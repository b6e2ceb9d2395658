"""All of a profile's papers, for a curator to read and to choose among."""

from typing import NamedTuple
from urllib.parse import quote

from annotation.dossier.comparison import finding
from annotation.dossier.reading import signed_papers
from annotation.sheets import Column
from matching.models import Profile
from matching.papers.reading import paper_keys_of
from matching.sources.paper import Author, Paper


class Entry(NamedTuple):
    key: str
    year: str
    title: str
    address: str
    details: str


def entries_of(profile: Profile) -> list[Entry]:
    """Newest first."""
    keys = paper_keys_of(profile.source, [profile.author_id])[profile.author_id]
    entries = [_entry(*signed) for signed in signed_papers(keys, profile.author_id)]
    return sorted(entries, key=lambda entry: (-int(entry.year or 0), entry.title, entry.key))


def _entry(key: int, paper: Paper, author: Author) -> Entry:
    places = [place.name or place.city for place in author.affiliations]
    others = [other.surname for other in paper.authors[:5] if other is not author and other.surname]
    coauthors = ", ".join(others) + ("…" if (paper.author_count or len(paper.authors)) > 5 else "")
    return Entry(
        str(key),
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
