import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from matching.sources.paper import Affiliation, Author, Paper
from tests.sources.stand_ins.server import Reply, Request, StandIn, words

KEY = "0123456789abcdef0123456789abcdef"
QUOTAS = {"search/author": 5000, "author": 5000, "search/scopus": 20_000, "abstract": 10_000}
PER_SECOND = {"search/author": 2.0, "author": 3.0, "search/scopus": 9.0, "abstract": 9.0}
FOREIGN_CITIES = {"Lyon": "France", "Oslo": "Norway"}
TOKEN = re.compile(r'\s*([A-Z-]+\((?:"[^"*?]*"|[\w.-]+)\)|PUBYEAR [<>=] \d+|AND|OR|[()])')


def scopus_error(status: int, code: str, **headers: str) -> Reply:
    body = {"service-error": {"status": {"statusCode": code, "statusText": code.replace("_", " ").capitalize()}}}
    return Reply(status, body, {"X-ELS-Status": code} | {name.replace("_", "-"): v for name, v in headers.items()})


class ScopusStandIn(StandIn):
    """`forwards` gives retired ids their successors. `speed` multiplies the limits per second."""

    def __init__(self, papers: Iterable[Paper] = (), speed: float = 1) -> None:
        super().__init__()
        self.key, self.entitled, self.cursors, self.max_query, self.max_offset = KEY, True, True, 2000, 5000
        self.speed, self.quotas, self.spent = speed, dict(QUOTAS), Counter[str]()
        self.forwards: dict[str, list[str]] = {}
        self.resets = time.time() + 3 * 24 * 3600
        self.load(papers)

    def load(self, papers: Iterable[Paper]) -> None:
        self.papers = {paper.id: paper for paper in papers}
        self._written: dict[str, set[str]] = defaultdict(set)
        self._bylines: dict[str, list[Author]] = defaultdict(list)
        self._named: dict[tuple[str, str], set[str]] = defaultdict(set)
        for paper in self.papers.values():
            for author in paper.authors:
                if author.id:
                    self._written[author.id].add(paper.id)
                    self._bylines[author.id].append(author)
        for id in self._bylines:
            for given, surname in self._names(id):
                for word in (*words(given), *(word[0] for word in words(given))):
                    self._named["AUTHFIRST", word].add(id)
                for word in words(surname):
                    self._named["AUTHLAST", word].add(id)

    def answer(self, request: Request) -> Reply:
        api = request.path if request.path.startswith("search/") else request.path.partition("/")[0]
        view = request.params.get("view")
        if request.headers.get("x-els-apikey") != self.key:
            return Reply(401, {"error-response": {"error-code": "APIKEY_INVALID", "error-message": "Invalid."}})
        if request.headers.get("accept") != "application/json":
            return Reply(200, "<search-results/>")
        if not (self.entitled or "x-els-insttoken" in request.headers) and (api, view) != ("search/scopus", "STANDARD"):
            return scopus_error(401, "AUTHORIZATION_ERROR")
        resets = str(int(self.resets))
        if self.spent[api] >= self.quotas[api]:
            return scopus_error(429, "QUOTA_EXCEEDED - Quota Exceeded", X_RateLimit_Reset=resets)
        if self.is_too_fast(api, PER_SECOND[api] * self.speed):
            return scopus_error(429, "TOO_MANY_REQUESTS")
        if len(request.params.get("query", "")) > self.max_query:
            return Reply(414, "<html>Request-URI Too Long</html>")
        self.spent[api] += 1
        try:
            reply = self._route(api, view, request)
        except (KeyError, ValueError, IndexError):
            return scopus_error(400, "INVALID_INPUT")
        left = str(self.quotas[api] - self.spent[api])
        reply.headers |= {"X-RateLimit-Remaining": left, "X-RateLimit-Reset": resets, "X-ELS-APIKey": self.key}
        return reply

    def _route(self, api: str, view: str | None, request: Request) -> Reply:
        id = request.path.rpartition("/")[2]
        match api, view:
            case "search/author", "STANDARD":
                return self._page(request, _matches(request.params["query"], self._authors), 200, self._author_entry)
            case "search/scopus", "STANDARD":
                return self._page(request, _matches(request.params["query"], self._papers), 200, _listed)
            case "search/scopus", "COMPLETE":
                return self._page(request, _matches(request.params["query"], self._papers), 25, self._complete)
            case "author", "ENHANCED":
                return self._author(id)
            case "abstract", "FULL":
                paper = self.papers.get(id.removeprefix("2-s2.0-"))
                return Reply(200, _full(paper)) if paper else scopus_error(404, "RESOURCE_NOT_FOUND")
        raise ValueError(view)

    def _page(self, request: Request, found: set[str], most: int, entry: Callable[[str], Any]) -> Reply:
        count, cursor = int(request.params.get("count", 25)), request.params.get("cursor")
        if cursor and not self.cursors:
            return scopus_error(403, "AUTHORIZATION_ERROR")
        start = int(cursor.strip("*c") or 0) if cursor else int(request.params.get("start", 0))
        if count > most or (not cursor and start + count > self.max_offset):
            raise ValueError(start)
        rows = [entry(id) for id in sorted(found)[start : start + count]] or [{"error": "Result set was empty"}]
        page = {"opensearch:totalResults": str(len(found)), "entry": rows}
        return Reply(200, {"search-results": page | ({"cursor": {"@next": f"c{start + count}"}} if cursor else {})})

    def _papers(self, field: str, value: str) -> set[str]:
        if field == "AU-ID":
            return set().union(*(self._written.get(id, ()) for id in self.forwards.get(value, [value])))
        if field == "EID":
            return self.papers.keys() & {value.removeprefix("2-s2.0-")}
        if field == "AFFILCOUNTRY":
            return set(self.papers)
        sign = {"PUBYEAR <": -1, "PUBYEAR =": 0, "PUBYEAR >": 1}[field]
        years = ((id, (paper.year or 2020) - int(value)) for id, paper in self.papers.items())
        return {id for id, later in years if (later > 0) - (later < 0) == sign}

    def _authors(self, field: str, value: str) -> set[str]:
        if field == "AFFIL":
            return {id for id in self._bylines if self._country(id).lower() == value}
        if field not in ("AUTHLAST", "AUTHFIRST") or not words(value):
            raise ValueError(field)
        return set.intersection(*(self._named.get((field, word), set()) for word in words(value)))

    def _names(self, id: str) -> list[tuple[str | None, str | None]]:
        return [name for name, _ in Counter((one.given, one.surname) for one in self._bylines[id]).most_common()]

    def _country(self, id: str) -> str:
        city = next((place.city for author in self._bylines[id] for place in author.affiliations), None)
        return FOREIGN_CITIES.get(city or "", "Italy")

    def _author_entry(self, id: str) -> dict[str, Any]:
        first, *others = ({"given-name": given, "surname": surname} for given, surname in self._names(id))
        return {
            "dc:identifier": f"AUTHOR_ID:{id}",
            "eid": f"9-s2.0-{id}",
            "preferred-name": first,
            "name-variant": _repeatable(others),
            "affiliation-current": {"affiliation-country": self._country(id)},
        }

    def _author(self, id: str) -> Reply:
        successors = self.forwards.get(id, [])
        if len(successors) == 1:
            return Reply(301, "", {"Location": f"{self.url}author/author_id/{successors[0]}?view=ENHANCED"})
        if successors:
            addresses = [{"$": f"{self.url}author/author_id:{successor}"} for successor in successors]
            return Reply(300, {"author-retrieval-response": {"alias": {"prism:url": addresses}}})
        if id not in self._bylines:
            return scopus_error(404, "RESOURCE_NOT_FOUND")
        former = [{"@status": "moved-from", "$": old} for old, new in self.forwards.items() if new == [id]]
        record = {"coredata": {"dc:identifier": f"AUTHOR_ID:{id}"}, "author-profile": {"alias": {"aliased-id": former}}}
        return Reply(200, {"author-retrieval-response": [record]})

    def _complete(self, id: str) -> dict[str, Any]:
        paper, places = self.papers[id], _places(self.papers[id])
        authors = [
            {
                "authid": author.id,
                "given-name": author.given,
                "surname": author.surname,
                "orcid": author.orcid,
                "afid": _repeatable([{"$": places[place]} for place in author.affiliations]),
            }
            for author in paper.authors[:100]
        ]
        return _core(paper) | {
            "author": authors,
            "author-count": {"@limit": "100", "$": str(paper.author_count or len(paper.authors))},
            "affiliation": _affiliations(places, "afid"),
            "authkeywords": " | ".join(paper.keywords) or None,
        }


def _matches(query: str, term: Callable[[str, str], set[str]]) -> set[str]:
    """Evaluates a query, in which OR binds tighter than AND."""
    if TOKEN.sub("", query).strip():
        raise ValueError(query)
    tokens: list[str] = ["", *reversed(TOKEN.findall(query))]

    def joined(operator: str, operand: Callable[[], set[str]]) -> list[set[str]]:
        operands = [operand()]
        while tokens[-1] == operator:
            tokens.pop()
            operands.append(operand())
        return operands

    def conjunction() -> set[str]:
        return set.intersection(*joined("AND", lambda: set().union(*joined("OR", atom))))

    def atom() -> set[str]:
        if (token := tokens.pop()) != "(":
            field, _, value = token.rpartition(" ") if token.startswith("PUBYEAR") else token.partition("(")
            return term(field, value.strip('")'))
        inner = conjunction()
        if tokens.pop() != ")":
            raise ValueError(query)
        return inner

    found = conjunction()
    if tokens != [""]:
        raise ValueError(query)
    return found


def _repeatable(items: list[Any]) -> Any:
    return items if len(items) > 1 else next(iter(items), None)


def _places(paper: Paper) -> dict[Affiliation, str]:
    distinct = dict.fromkeys(place for author in paper.authors for place in author.affiliations)
    return {place: str(number) for number, place in enumerate(distinct, 60000000)}


def _affiliations(places: dict[Affiliation, str], id_key: str) -> Any:
    return _repeatable(
        [{id_key: id, "affilname": one.name, "affiliation-city": one.city} for one, id in places.items()]
    )


def _listed(id: str) -> dict[str, Any]:
    return {"eid": f"2-s2.0-{id}"}


def _core(paper: Paper) -> dict[str, Any]:
    return _listed(paper.id) | {
        "dc:identifier": f"SCOPUS_ID:{paper.id}",
        "dc:title": paper.title,
        "dc:description": paper.abstract,
        "prism:doi": paper.doi,
        "prism:coverDate": paper.year and f"{paper.year}-01-01",
        "prism:publicationName": paper.venue,
    }


def _full(paper: Paper) -> dict[str, Any]:
    places = _places(paper)
    authors = [
        {
            "@auid": author.id,
            "ce:given-name": author.given,
            "ce:surname": author.surname,
            "affiliation": _repeatable([{"@id": places[place]} for place in author.affiliations]),
        }
        for author in paper.authors
    ]
    cited = [{"ref-info": {"refd-itemidlist": {"itemid": {"$": id, "@idtype": "SGR"}}}} for id in paper.references]
    response = {
        "coredata": _core(paper),
        "affiliation": _affiliations(places, "@id"),
        "authors": {"author": authors},
        "authkeywords": {"author-keyword": _repeatable([{"$": keyword} for keyword in paper.keywords])},
        "subject-areas": {"subject-area": _repeatable([{"@code": code} for code in paper.subjects])},
        "item": {"bibrecord": {"tail": {"bibliography": {"reference": _repeatable(cited)}} if cited else None}},
    }
    return {"abstracts-retrieval-response": response}
