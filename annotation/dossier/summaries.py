"""What a profile's papers say about their author, whoever that is."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from annotation.dossier.reading import samples
from annotation.dossier.subjects import subject_name
from matching.papers.reading import paper_keys_of, signature
from matching.registry.universities import universities_at, universities_in, university_name
from matching.sources.paper import Affiliation, Author, Paper

LONG_WORD = re.compile(r"\w{5,}")


class Count(NamedTuple):
    name: str
    papers: int


@dataclass
class Place:
    """An institution that the author gave as theirs."""

    name: str
    universities: frozenset[str]  # the one it is, or else those of its city
    university: str | None = None
    papers: int = 0
    years: set[int] = field(default_factory=set)


@dataclass
class Summary:
    total: int
    read: int
    names: list[Count]
    orcid: str
    years: Counter[int]
    places: list[Place]
    subjects: list[Count]
    keywords: list[Count]
    venues: list[Count]
    titles: list[Paper]
    coauthors: Counter[str]
    papers: dict[int, Paper]  # those that were read, by key

    @property
    def sampled(self) -> bool:
        return self.read < self.total


def summaries_of(source: str, author_ids: Collection[str], titles: int = 4) -> dict[str, Summary]:
    keys = paper_keys_of(source, author_ids)
    read = samples({author_id: keys[author_id] for author_id in author_ids})
    return {
        author_id: summarise(author_id, papers, len(keys[author_id]) - len(papers), titles)
        for author_id, papers in read.items()
    }


def summarise(author_id: str, papers: dict[int, Paper], unread: int, titles: int) -> Summary:
    signed = [(paper, author) for paper in papers.values() if (author := signature(paper, author_id))]
    own = [paper for paper, _ in signed]
    coauthors = Counter(other for paper in own for other in {author.id for author in paper.authors} if other)
    del coauthors[author_id]
    subjects = {code: subject_name(code) for code in {code for paper in own for code in paper.subjects}}
    orcids = _commonest(author.orcid for _, author in signed)
    return Summary(
        total=len(own) + unread,
        read=len(own),
        names=_commonest(f"{author.given or ''} {author.surname or ''}".strip() for _, author in signed),
        orcid=orcids[0].name if orcids else "",
        years=Counter(paper.year for paper in own if paper.year),
        places=_places(signed),
        subjects=_commonest(name for paper in own for name in sorted({subjects[code] for code in paper.subjects})),
        keywords=_commonest(word.lower() for paper in own for word in paper.keywords),
        venues=_commonest(paper.venue for paper in own),
        titles=telling(own, titles),
        coauthors=coauthors,
        papers=papers,
    )


def telling(papers: Sequence[Paper], most: int) -> list[Paper]:
    """Papers whose titles cover the words that recur most, each adding to those before it."""
    papers = list({paper.title: paper for paper in papers}.values())
    words = [set(LONG_WORD.findall(paper.title.lower())) for paper in papers]
    uncovered = Counter(word for title in words for word in title)
    remaining = set(range(len(papers)))
    chosen: list[Paper] = []

    def gain(place: int) -> tuple[float, int]:
        recurring = sum(map(uncovered.__getitem__, words[place])) - len(words[place])
        return recurring / (len(words[place]) + 4), papers[place].year or 0

    while remaining and len(chosen) < most:
        remaining.remove(best := max(remaining, key=gain))
        chosen.append(papers[best])
        for word in words[best]:
            uncovered[word] = 1
    return chosen


def _commonest(values: Iterable[str | None]) -> list[Count]:
    return [Count(*entry) for entry in Counter(filter(None, values)).most_common(8)]


def _places(signed: Iterable[tuple[Paper, Author]]) -> list[Place]:
    by_affiliation: dict[Affiliation, list[Paper]] = defaultdict(list)
    for paper, author in signed:
        for affiliation in author.affiliations:
            by_affiliation[affiliation].append(paper)
    places: dict[str, Place] = {}
    papers: dict[str, set[str]] = defaultdict(set)
    for affiliation, its_papers in by_affiliation.items():
        for found in _institutions(affiliation):
            place = places.setdefault(found.name, found)
            papers[place.name].update(paper.id for paper in its_papers)
            place.papers = len(papers[place.name])
            place.years.update(paper.year for paper in its_papers if paper.year)
    return sorted(places.values(), key=lambda place: (-place.papers, place.name))


def _institutions(affiliation: Affiliation) -> list[Place]:
    """Every spelling of an Italian university is one place."""
    name, city = affiliation.name or "", affiliation.city or ""
    if keys := universities_in(name):
        return [Place(university_name(key), frozenset({key}), key) for key in keys]
    label = name if city in name else ", ".join(filter(None, (name, city)))
    return [Place(label, universities_at(city))] if label else []
