"""A thin client for the four Scopus APIs."""

import re
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from matching.errors import Refused
from matching.sources import scopus_records, spellings, values
from matching.sources.paper import Paper
from matching.sources.scopus_records import entries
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
    NotEntitled,
    QueryTooLong,
    QuotaSpent,
    ServerTrouble,
    Service,
    header_number,
)
from matching.sources.spellings import Name
from matching.sources.values import BadRecord, dig, many, text

APIS = {
    "author_search": Api("Scopus Author Search", 2, 5_000, 7),
    "author_retrieval": Api("Scopus Author Retrieval", 3, 5_000, 7),
    "search": Api("Scopus Search", 9, 20_000, 7),
    "abstract": Api("Scopus Abstract Retrieval", 9, 10_000, 7),
}
MAX_QUERY = 2000
MAX_OFFSET = 5000
PAGE = 200
PAPERS_A_REQUEST = 25
PROFILES_A_QUERY = 80
# More namesakes than this, worldwide, are not worth paging through.
COMMON_NAME = 2000
NOT_ENTITLED = (
    "Scopus does not recognise a subscription: work from the campus network or its VPN, "
    "or ask Elsevier for an institutional token"
)


class Scopus(Service):
    title = "Scopus"

    def __init__(
        self, url: str, ledger: Ledger, key: str, token: str = "", apis: Mapping[str, Api] = APIS, pause: float = 0.5
    ) -> None:
        headers = {"X-ELS-APIKey": key} | ({"X-ELS-Insttoken": token} if token else {})
        super().__init__(url, ledger, headers, (key, token), pause)
        self.apis = apis

    def capabilities(self) -> list[Capability]:
        """Try each API once. Without a subscription only the first works."""
        sample: dict[str, str | int] = {"query": "AFFILCOUNTRY(italy) AND PUBYEAR = 2020", "count": 1}
        listed, paper = self._try("list", "search", "search/scopus", view="STANDARD", **sample)
        read, _ = self._try("papers", "search", "search/scopus", view="COMPLETE", **sample)
        named, author = self._try(
            "names", "author_search", "search/author", view="STANDARD", query='AUTHLAST("rossi")', count=1
        )
        # An id that does not exist still tells a refusal from a 404.
        author_id, paper_id = (values.bare_id(dig(one, "eid")) or "1" for one in (author, paper))
        followed, _ = self._try("merges", "author_retrieval", f"author/author_id/{author_id}", view="ENHANCED")
        cited, _ = self._try("references", "abstract", f"abstract/eid/2-s2.0-{paper_id}", view="FULL")
        return [listed, read, named, followed, cited]

    def _try(self, name: str, api: str, path: str, **params: str | int) -> tuple[Capability, Any]:
        try:
            answer = self.ask(self.apis[api], path, **params)
        except NotEntitled:
            return Capability(name, False), None
        except ServerTrouble as trouble:
            raise ServerTrouble(f"{trouble}, which a wrong key can also cause", trouble.until) from None
        except QuotaSpent:
            return Capability(name, True), None
        return Capability(name, True), next(iter(entries(answer.body)), None)

    def find(self, names: Sequence[Name]) -> Iterator[Found]:
        """The profiles with one of these surnames and initials. The caller tells which really fit."""
        query = " OR ".join(filter(None, map(name_query, names)))
        if not query:
            return
        try:
            too_many = _total(self._author_page(query, 0)) > COMMON_NAME
        except QueryTooLong:
            if len(names) == 1:
                raise
            too_many = True
        if too_many and len(names) > 1:
            for half in _halves(names):
                yield from self.find(half)
            return
        if too_many:
            query = f'({query}) AND AFFIL("italy")'
        for start in range(0, MAX_OFFSET, PAGE):
            page = self._author_page(query, start)
            yield from map(_found, entries(page))
            if start + PAGE >= _total(page) or not entries(page):
                return
        raise BadRequest(f"more than {MAX_OFFSET:,} profiles in Italy have this name")

    def _author_page(self, query: str, start: int) -> Any:
        api = self.apis["author_search"]
        return self.page(api, "search/author", query=query, view="STANDARD", count=PAGE, start=start)

    def paper_ids(self, profiles: Sequence[str], since: int | None) -> list[str]:
        """Listing ids costs an eighth of reading papers, and lets a paper that batches share be read once."""
        authors = f"({' OR '.join(f'AU-ID({_number(profile)})' for profile in profiles)})"
        query = f"{authors} AND PUBYEAR > {since - 1}" if since else authors
        try:
            try:
                listed = list(self._by_cursor(query))
            except (NotEntitled, BadRequest):  # Some keys may not use cursors, and an old cursor may have expired.
                listed = list(self._by_offset(authors, since or values.YEARS[0], date.today().year + 2))
        except QueryTooLong:
            if len(profiles) == 1:
                raise
            return list(dict.fromkeys(id for half in _halves(profiles) for id in self.paper_ids(half, since)))
        return list(values.ids([entry.get("eid") for entry in listed]))

    def _by_cursor(self, query: str) -> Iterator[Any]:
        cursor, seen = "*", 0
        while True:
            page = self._listing(query, cursor=cursor)
            yield from entries(page)
            seen += len(entries(page))
            if not entries(page) or seen >= _total(page):
                return
            previous, cursor = cursor, text(dig(page, "search-results", "cursor", "@next")) or cursor
            if cursor == previous:
                raise BadRequest("Scopus gave no cursor for the next page")

    def _by_offset(self, authors: str, first: int, last: int) -> Iterator[Any]:
        query = f"{authors} AND PUBYEAR > {first - 1} AND PUBYEAR < {last + 1}"
        total = _total(self._listing(query, start=0))
        if total <= MAX_OFFSET:
            for start in range(0, total, PAGE):
                yield from entries(self._listing(query, start=start))
        elif first == last:
            raise BadRequest(f"more than {MAX_OFFSET:,} papers in {first}, and the key may not use cursors")
        else:
            middle = max((first + last) // 2, last - 10)
            yield from self._by_offset(authors, first, middle)
            yield from self._by_offset(authors, middle + 1, last)

    def _listing(self, query: str, **position: str | int) -> Any:
        api = self.apis["search"]
        return self.page(api, "search/scopus", query=query, view="STANDARD", field="eid", count=PAGE, **position)

    def papers(self, ids: Sequence[str]) -> Iterator[Paper]:
        """Up to `PAPERS_A_REQUEST` papers, without references and with at most 100 authors each."""
        query = " OR ".join(f"EID(2-s2.0-{_number(id)})" for id in ids)
        page = self.page(self.apis["search"], "search/scopus", query=query, view="COMPLETE", count=PAPERS_A_REQUEST)
        for entry in entries(page):
            with suppress(BadRecord):
                yield scopus_records.search_paper({"author": None, **entry})

    def whole_paper(self, id: str) -> Paper | None:
        """A paper with all its authors and references, for one request of the scarce Abstract Retrieval."""
        answer = self.get(self.apis["abstract"], f"abstract/eid/2-s2.0-{_number(id)}", view="FULL")
        if answer.status != 200:
            return None
        try:
            return scopus_records.abstract_paper(answer.body.get("abstracts-retrieval-response") or {})
        except BadRecord as problem:
            raise BadRequest(str(problem)) from None

    def fate(self, profile: str) -> Fate:
        current = profile
        for _ in range(MAX_HOPS):
            answer = self.get(self.apis["author_retrieval"], f"author/author_id/{_number(current)}", view="ENHANCED")
            if answer.status == 404:
                return Fate()
            if answer.status != 301:
                return _fate(profile, answer.body)
            current = _last_id(answer.location)
        raise BadRequest(f"Scopus forwards profile {profile} in a circle")

    def check(self, api: Api, answer: Answer, headers: httpx.Headers) -> None:
        code = " ".join(map(str, (headers.get("X-ELS-Status"), *_error(answer))))
        resets = reset_time(headers.get("X-RateLimit-Reset", ""))
        if answer.status == 429 and "QUOTA_EXCEEDED" in code:
            until = max(resets or time.time() + HOUR, time.time() + 1)
            self.ledger.note_quota(api, 0, until)
            raise QuotaSpent(api, until)
        if answer.status == 403 or (answer.status == 401 and "AUTHORIZATION_ERROR" in code):
            raise NotEntitled(NOT_ENTITLED, time.time() + HOUR / 4)
        if answer.status == 401:
            raise Refused("Scopus rejects the key. Check it, and the institutional token that belongs to it.")
        if (remaining := header_number(headers, "X-RateLimit-Remaining")) is not None:
            self.ledger.note_quota(api, remaining, resets)

    def explanation(self, answer: Answer) -> str:
        return str(_error(answer)[1] or "")[:200]


def name_query(name: Name) -> str:
    """By initials, since a profile may hold no more and two given names can match nothing; and with halves swapped."""
    given, surnames = spellings.words(name.given), spellings.surnames(name.surname)
    if not given or not surnames:
        return ""
    initials = dict.fromkeys(word[0] for word in given)
    straight = f"({_any('AUTHLAST', surnames)} AND {_any('AUTHFIRST', initials)})"
    return f"{straight} OR ({_any('AUTHLAST', given[:1])} AND {_any('AUTHFIRST', surnames[:1])})"


def name_batches(names: Iterable[Name]) -> Iterator[list[Name]]:
    batch: list[Name] = []
    length = 0
    for name in names:
        added = len(name_query(name)) + len(" OR ")
        if batch and length + added > MAX_QUERY:
            yield batch
            batch, length = [], 0
        batch.append(name)
        length += added
    if batch:
        yield batch


def reset_time(header: str) -> float | None:
    """Documented as seconds since the epoch; also seen as milliseconds and as a date."""
    if header.isdecimal():
        return int(header) / (1000 if int(header) > 10**11 else 1)
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError):
            moment = parse(header)
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return None


def _any(field: str, terms: Iterable[str]) -> str:
    clauses = [f'{field}("{term}")' for term in terms]
    return clauses[0] if len(clauses) == 1 else f"({' OR '.join(clauses)})"


def is_id(id: str) -> bool:
    return id.isascii() and id.isdecimal()


def _number(id: str) -> str:
    if not is_id(id):
        raise BadRequest(f"{id[:40]!r} is not a Scopus id")
    return id


def _halves(items: Sequence[Any]) -> tuple[Sequence[Any], Sequence[Any]]:
    return items[: len(items) // 2], items[len(items) // 2 :]


def _total(page: Any) -> int:
    total = text(dig(page, "search-results", "opensearch:totalResults")) or ""
    if not total.isdecimal():
        raise BadRequest("Scopus answered a search without saying how many results it has")
    return int(total)


def _error(answer: Answer) -> tuple[Any, Any]:
    status, other = dig(answer.body, "service-error", "status"), dig(answer.body, "error-response")
    return dig(status, "statusCode") or dig(other, "error-code"), dig(status, "statusText") or dig(
        other, "error-message"
    )


def _found(entry: Any) -> Found:
    names = many(entry.get("preferred-name")) + many(entry.get("name-variant"))
    countries = {text(dig(place, "affiliation-country")) for place in many(entry.get("affiliation-current"))} - {None}
    return Found(
        id=values.bare_id(entry.get("dc:identifier")) or "",
        names=tuple(
            (text(dig(name, "given-name") or dig(name, "initials")) or "", text(dig(name, "surname")) or "")
            for name in names
        ),
        abroad=bool(countries) and "Italy" not in countries,
    )


def _last_id(address: Any) -> str:
    found = re.search(r"(\d+)(?:\?.*)?$", text(address) or "")
    if found is None:
        raise BadRequest("Scopus forwards a profile without saying where to")
    return found[1]


def _fate(profile: str, body: Any) -> Fate:
    wrapper = dig(body, "author-retrieval-response-list") or body
    record = next(iter(many(dig(wrapper, "author-retrieval-response"))), None)
    if successors := many(dig(record, "alias", "prism:url")):
        return Fate(successors=tuple(dict.fromkeys(map(_last_id, successors))))
    current = values.bare_id(dig(record, "coredata", "dc:identifier"))
    if current is None:
        raise BadRequest(f"Scopus gave no profile for {profile}")
    if current != profile:
        return Fate(successors=(current,))
    aliases = many(dig(record, "author-profile", "alias", "aliased-id"))
    former = [alias for alias in aliases if dig(alias, "@status") == "moved-from"]
    return Fate(True, absorbed=values.ids(former + many(dig(record, "coredata", "historical-identifier"))))
