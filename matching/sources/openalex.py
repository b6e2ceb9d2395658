"""A thin client for OpenAlex."""

import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import httpx

from matching.errors import Refused
from matching.sources import spellings, values
from matching.sources.openalex_records import split_name, subjects, work_paper
from matching.sources.paper import Paper
from matching.sources.service import (
    HOUR,
    MAX_HOPS,
    Answer,
    Api,
    BadRequest,
    Capability,
    Fate,
    Found,
    Ledger,
    QuotaSpent,
    Service,
    header_number,
)
from matching.sources.spellings import Name
from matching.sources.values import BadRecord, dig, many, text

APIS = {"openalex": Api("OpenAlex", 20, 10_000, 1)}
KEYLESS_QUOTA = 1_000
SEARCH_CREDITS = 10
PAGE = 100
# Each name is two alternatives, and more than five operators are throttled.
NAMES_A_SEARCH = 3
CREDITS_A_NAME = SEARCH_CREDITS / NAMES_A_SEARCH
PAGES_OF_NAMESAKES = 5
MAX_FILTER_BYTES = 3700  # of a URL's 4,094
WORK_FIELDS = (
    "id,doi,title,publication_year,primary_location,authorships,keywords,topics,"
    "abstract_inverted_index,referenced_works"
)
AUTHOR_FIELDS = "id,orcid,display_name,display_name_alternatives,affiliations,works_count"


class OpenAlex(Service):
    title = "OpenAlex"

    def __init__(
        self, url: str, ledger: Ledger, key: str = "", apis: Mapping[str, Api] = APIS, pause: float = 0.5
    ) -> None:
        super().__init__(url, ledger, {"Authorization": f"Bearer {key}"} if key else {}, (key,), pause)
        self.api = apis["openalex"]

    def capabilities(self) -> list[Capability]:
        with suppress(QuotaSpent):
            self.ask(self.api, "works", filter="publication_year:2020", select="id", per_page=1)
        return [Capability(name, True) for name in ("names", "papers", "references")]

    def institutions(self, name: str) -> list[tuple[str, list[str]]]:
        """The Italian institutions that a search for this name finds: each one's id and names."""
        page = self.page(self.api, "institutions", search=" ".join(spellings.words(name)), filter="country_code:IT")
        return [
            (id, [*values.texts(one.get("display_name")), *values.texts(one.get("display_name_alternatives"))])
            for one in _results(page)
            if (id := values.bare_id(one.get("id")))
        ]

    def staff_count(self, institution: str) -> int:
        return _count(self._page("authors", "*", **_staff(institution)))

    def staff(self, institution: str) -> Iterator[Found]:
        """Everyone who has published from an institution. A page costs a tenth of a search."""
        return _profiles(self._all("authors", **_staff(institution)))

    def find(self, names: Sequence[Name]) -> Iterator[Found]:
        """The profiles that a search for these names finds. The caller tells which really fit."""
        query = {"search": " OR ".join(filter(None, map(_name_query, names))), "select": AUTHOR_FIELDS}
        if not query["search"]:
            return
        if _count(self._page("authors", "*", **query)) > PAGE:
            query["filter"] = "affiliations.institution.country_code:IT"
            if _count(self._page("authors", "*", **query)) > PAGE * PAGES_OF_NAMESAKES:
                if len(names) == 1:
                    raise BadRequest(f"more than {PAGE * PAGES_OF_NAMESAKES} profiles in Italy have this name")
                for name in names:
                    yield from self.find([name])
                return
        yield from _profiles(self._all("authors", **query))

    def by_orcid(self, orcids: Sequence[str]) -> Iterator[tuple[str, Found]]:
        for author in self._all("authors", filter=f"orcid:{'|'.join(orcids)}", select=AUTHOR_FIELDS):
            for found in _profiles(iter([author])):
                yield values.orcid(author.get("orcid")) or "", found

    def papers_of(self, profiles: Sequence[str], since: int | None) -> Iterator[Paper]:
        """The papers of up to `PAGE` profiles, with at most 100 authors each."""
        wanted = f"authorships.author.id:{'|'.join(map(_checked, profiles))}"
        return self._papers(f"{wanted},from_publication_date:{since}-01-01" if since else wanted)

    def papers(self, ids: Sequence[str]) -> Iterator[Paper]:
        return self._papers(f"ids.openalex:{'|'.join(map(_checked, ids))}")

    def _papers(self, filter: str) -> Iterator[Paper]:
        for work in self._all("works", filter=filter, select=WORK_FIELDS):
            with suppress(BadRecord):
                yield work_paper(work)

    def whole_paper(self, id: str) -> Paper | None:
        """A paper with all its authors, for no credit."""
        answer = self.get(self.api, f"works/{_checked(id)}", select=WORK_FIELDS)
        try:
            return work_paper(answer.body) if answer.status == 200 else None
        except BadRecord as problem:
            raise BadRequest(str(problem)) from None

    def cited_by_doi(self, dois: Sequence[str]) -> dict[str, tuple[tuple[str, ...], tuple[str, ...]]]:
        """The references and subjects of one of `doi_batches`."""
        found: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {}
        for work in self._all("works", filter=f"doi:{'|'.join(dois)}", select="id,doi,topics,referenced_works"):
            doi, references = values.doi(work.get("doi")) or "", values.ids(work.get("referenced_works"))
            if doi not in found or len(references) > len(found[doi][0]):  # OpenAlex holds some papers twice.
                found[doi] = references, subjects(work)
        return found

    def fate(self, profile: str) -> Fate:
        current = profile
        for _ in range(MAX_HOPS):
            answer = self.get(self.api, f"authors/{_checked(current)}", select="id,works_count")
            if answer.status == 301:
                current = answer.location.partition("?")[0].rpartition("/")[2]
                continue
            id = values.author_id(dig(answer.body, "id"))
            if answer.status != 200 or id is None or answer.body.get("works_count") == 0:
                return Fate()
            return Fate(True) if id == profile else Fate(successors=(id,))
        raise BadRequest(f"OpenAlex forwards profile {profile} in a circle")

    def _all(self, path: str, **query: str) -> Iterator[Any]:
        cursor, seen = "*", 0
        while True:
            page = self._page(path, cursor, **query)
            yield from _results(page)
            seen += len(_results(page))
            cursor = dig(page, "meta", "next_cursor")
            if not cursor or not _results(page) or seen >= _count(page):
                return

    def _page(self, path: str, cursor: str, **query: str) -> Any:
        return self.page(self.api, path, **query, per_page=PAGE, cursor=cursor)

    def check(self, api: Api, answer: Answer, headers: httpx.Headers) -> None:
        if answer.status in (401, 403):
            raise Refused("OpenAlex rejects the key. Check it, or remove it to work without one.")
        if answer.status == 429 and "upgrade" in str(dig(answer.body, "error")).lower():
            raise Refused(f"OpenAlex wants a paid plan for this request: {self.explanation(answer)}")
        to_midnight, wait = header_number(headers, "X-RateLimit-Reset"), header_number(headers, "Retry-After")
        if answer.status == 429 and (dig(answer.body, "creditsRemaining") is not None or (wait or 0) > 60):
            until = time.time() + (wait or to_midnight or HOUR)
            self.ledger.note_quota(api, 0, until)
            raise QuotaSpent(api, until)
        # None left is not yet a refusal: prepaid credits are counted apart.
        if remaining := header_number(headers, "X-RateLimit-Remaining"):
            self.ledger.note_quota(api, remaining, to_midnight and time.time() + to_midnight)

    def explanation(self, answer: Answer) -> str:
        return str(dig(answer.body, "message") or "")[:200]


def doi_batches(dois: Sequence[str]) -> Iterator[list[str]]:
    """As many as a URL holds. A DOI with one of the filter's own separators cannot be asked for."""
    batch: list[str] = []
    length = 0
    for doi in dois:
        added = len(str(httpx.QueryParams(_=f"{doi}|"))) - len("_=")
        if re.search(r"[,|+]", doi) or added > MAX_FILTER_BYTES:
            continue
        if len(batch) == PAGE or length + added > MAX_FILTER_BYTES:
            yield batch
            batch, length = [], 0
        batch.append(doi)
        length += added
    if batch:
        yield batch


def is_id(id: str) -> bool:
    return bool(re.fullmatch(r"[AIW][0-9]+", id))


def _checked(id: str) -> str:
    if not is_id(id):
        raise BadRequest(f"{id[:40]!r} is not an OpenAlex id")
    return id


def _staff(institution: str) -> dict[str, str]:
    return {"filter": f"affiliations.institution.id:{_checked(institution)}", "select": AUTHOR_FIELDS}


def _name_query(name: Name) -> str:
    given, surnames = spellings.words(name.given), spellings.surnames(name.surname)
    return f"({given[0]} {surnames[0]}) OR ({given[0][0]} {surnames[0]})" if given and surnames else ""


def _results(page: Any) -> list[Any]:
    return many(dig(page, "results"))


def _count(page: Any) -> int:
    count = dig(page, "meta", "count")
    if not isinstance(count, int):
        raise BadRequest("OpenAlex answered a list without saying how long it is")
    return count


def _profiles(authors: Iterator[Any]) -> Iterator[Found]:
    for author in authors:
        id = values.author_id(author.get("id"))
        if id and author.get("works_count") != 0:
            printed = values.texts(many(author.get("display_name")) + many(author.get("display_name_alternatives")))
            names = tuple((given or "", surname or "") for given, surname in map(split_name, printed))
            countries = {text(dig(one, "institution", "country_code")) for one in many(author.get("affiliations"))}
            yield Found(id, names, abroad=bool(countries - {None}) and "IT" not in countries)
