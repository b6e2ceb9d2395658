from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from matching.sources.paper import Author, Paper
from tests.sources.stand_ins.scopus import FOREIGN_CITIES
from tests.sources.stand_ins.server import Reply, Request, StandIn, words

HOME = "https://openalex.org/"
TO_MIDNIGHT = "40000"


def as_openalex(paper: Paper) -> Paper:
    """A Scopus paper under ids of OpenAlex's shape."""
    return replace(
        paper,
        id=f"W{paper.id}",
        source="openalex",
        authors=tuple(replace(author, id=author.id and f"A{author.id}") for author in paper.authors),
        references=tuple(f"W{reference}" for reference in paper.references),
    )


class OpenAlexStandIn(StandIn):
    """`forwards` gives merged ids their successors; `emptied` ids survive without works."""

    def __init__(self, papers: Iterable[Paper] = (), speed: float = 1) -> None:
        super().__init__()
        self.key, self.speed, self.credits, self.spent = "openalex-key-for-tests", speed, 10_000, 0
        self.forwards: dict[str, str] = {}
        self.emptied: set[str] = set()
        self.load(papers)

    def load(self, papers: Iterable[Paper]) -> None:
        self.papers = {paper.id: paper for paper in papers}
        self._bylines: dict[str, list[Author]] = defaultdict(list)
        self._institutions: dict[str, str] = {}
        self._index: dict[tuple[str, str], set[str]] = defaultdict(set)
        for paper in self.papers.values():
            self._index["ids.openalex", paper.id].add(paper.id)
            self._index["doi", paper.doi or ""].add(paper.id)
            for author in paper.authors:
                if author.id:
                    self._add(author.id, author)
                    self._index["authorships.author.id", author.id].add(paper.id)

    def _add(self, id: str, author: Author) -> None:
        self._bylines[id].append(author)
        self._index["orcid", author.orcid or ""].add(id)
        for word in words(_name(author)):
            self._index["search", word].add(id)
        for place in author.affiliations:
            institution = self._institutions.setdefault(place.name or "", f"I{len(self._institutions) + 1}")
            self._index["affiliations.institution.id", institution].add(id)
            self._index["affiliations.institution.country_code", _country(place.city)].add(id)

    def answer(self, request: Request) -> Reply:
        kind, _, id = request.path.partition("/")
        cost = 0 if id else 10 if "search" in request.params else 1
        if request.headers.get("authorization", f"Bearer {self.key}") != f"Bearer {self.key}":
            return Reply(401, {"error": "Invalid API key", "message": "The key is not known."})
        if self.spent + cost > self.credits:
            body = {"error": "Rate limit exceeded", "message": "Insufficient budget.", "creditsRemaining": 0}
            return Reply(429, body, {"Retry-After": TO_MIDNIGHT, "X-RateLimit-Reset": TO_MIDNIGHT})
        if self.is_too_fast("all", 100 * self.speed):
            return Reply(429, {"error": "Rate limit exceeded", "message": "Too many requests a second."})
        self.spent += cost
        try:
            reply = self._one(kind, id) if id else self._list(kind, request)
        except ValueError as error:
            return Reply(400, {"error": "Invalid query parameters error.", "message": str(error)})
        reply.headers |= {"X-RateLimit-Remaining": str(self.credits - self.spent), "X-RateLimit-Reset": TO_MIDNIGHT}
        return reply

    def _one(self, kind: str, id: str) -> Reply:
        if id in self.forwards:
            return Reply(301, "", {"Location": f"{self.url}{kind}/{self.forwards[id]}"})
        if id in self.papers:
            return Reply(200, work(self.papers[id]))
        if id in self._bylines or id in self.emptied:
            return Reply(200, self._author(id))
        return Reply(404, "<!doctype html><title>404 Not Found</title>")

    def _list(self, kind: str, request: Request) -> Reply:
        count, start = int(request.params.get("per_page", 25)), int(request.params.get("cursor", "*").strip("*c") or 0)
        if count > 100 or len(request.url) > 4094 or request.params.get("search", "").count(" OR ") > 5:
            raise ValueError("The request is too large.")
        if kind == "institutions":
            staff = {
                name: len(self._index["affiliations.institution.id", id]) for name, id in self._institutions.items()
            }
            last = words(request.params["search"])[-1]
            names = sorted((name for name in staff if last in words(name)), key=lambda name: -staff[name])
            rows = [{"id": HOME + self._institutions[name], "display_name": name} for name in names[:count]]
            return Reply(200, {"meta": {"count": len(names)}, "results": rows})
        conditions = [self._filtered(one) for one in request.params.get("filter", "").split(",") if one]
        if search := request.params.get("search"):
            alternatives = ([self._index["search", word] for word in words(one)] for one in search.split(" OR "))
            conditions.append(set().union(*(set.intersection(*terms) for terms in alternatives)))
        found = sorted(set.intersection(*conditions))
        page = found[start : start + count]
        records = [work(self.papers[id], 100) if kind == "works" else self._author(id) for id in page]
        fields = request.params["select"].split(",")
        meta = {"count": len(found), "next_cursor": f"c{start + count}" if page else None}
        return Reply(200, {"meta": meta, "results": [{name: one[name] for name in fields} for one in records]})

    def _filtered(self, condition: str) -> set[str]:
        name, _, value = condition.partition(":")
        if name in ("from_publication_date", "publication_year"):
            return {id for id, paper in self.papers.items() if (paper.year or 2020) >= int(value[:4])}
        if value.count("|") >= 100:
            raise ValueError("At most 100 values.")
        return set().union(*(self._index[name, one] for one in value.split("|")))

    def _author(self, id: str) -> dict[str, Any]:
        bylines = self._bylines.get(id, [])
        names = [name for name, _ in Counter(map(_name, bylines)).most_common()]
        countries = {_country(place.city) for author in bylines for place in author.affiliations}
        return {
            "id": HOME + id,
            "orcid": next((f"https://orcid.org/{author.orcid}" for author in bylines if author.orcid), None),
            "display_name": next(iter(names), None),
            "display_name_alternatives": names[1:],
            "affiliations": [{"institution": {"country_code": country}} for country in sorted(countries)],
            "works_count": len(bylines),
        }


def work(paper: Paper, most_authors: int | None = None) -> dict[str, Any]:
    """Authors whom the paper only counts are listed without an id."""
    unnamed = [Author(given="N.", surname="N.")] * ((paper.author_count or 0) - len(paper.authors))
    index = defaultdict(list)
    for place, word in enumerate((paper.abstract or "").split()):
        index[word].append(place)
    return {
        "id": HOME + paper.id,
        "doi": paper.doi and f"https://doi.org/{paper.doi}",
        "title": paper.title,
        "publication_year": paper.year,
        "primary_location": {"source": paper.venue and {"display_name": paper.venue}},
        "authorships": [
            {
                "author": {"id": author.id and HOME + author.id, "display_name": _name(author), "orcid": author.orcid},
                "institutions": [{"display_name": place.name} for place in author.affiliations],
            }
            for author in [*paper.authors, *unnamed][:most_authors]
        ],
        "keywords": [{"display_name": keyword, "score": 0.5} for keyword in paper.keywords],
        "topics": [{"subfield": {"id": f"{HOME}subfields/{code}"}} for code in paper.subjects],
        "abstract_inverted_index": index or None,
        "referenced_works": [HOME + reference for reference in paper.references],
    }


def _name(author: Author) -> str:
    return " ".join(filter(None, (author.given, author.surname)))


def _country(city: str | None) -> str:
    return FOREIGN_CITIES.get(city or "", "Italy")[:2].upper()
