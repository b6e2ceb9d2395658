"""What the clients share: asking politely, trying again, keeping answers, and keeping keys out of everything."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from typing import Any, NamedTuple, Protocol, Self
from urllib.parse import urlencode

import httpx
import msgspec

from matching.errors import Refused

ATTEMPTS = 6
MAX_HOPS = 5
SHORTEST_KEY = 8
HOUR = 3600
_certificates = cache(httpx.create_ssl_context)


@dataclass(frozen=True)
class Api:
    """One set of limits. Its quota is in credits, of which a request costs one unless the client says otherwise."""

    title: str
    per_second: float
    quota: int
    period_days: int


class Answer(NamedTuple):
    status: int
    body: Any  # None when it is not JSON
    location: str = ""


class Capability(NamedTuple):
    """Something that a harvest does, and whether the key may do it."""

    name: str
    allowed: bool


class Found(NamedTuple):
    """A profile in the answer to a search for names."""

    id: str
    names: tuple[tuple[str, str], ...]  # given names and surname; the preferred spelling comes first
    abroad: bool  # known to be outside Italy


class Fate(NamedTuple):
    """What has become of a profile id."""

    exists: bool = False
    successors: tuple[str, ...] = ()
    absorbed: tuple[str, ...] = ()


class Unavailable(Exception):
    """Nothing can be asked until `until` (seconds since the epoch)."""

    def __init__(self, reason: str, until: float) -> None:
        super().__init__(reason)
        self.until = until


class QuotaSpent(Unavailable):
    def __init__(self, api: Api, until: float) -> None:
        super().__init__(
            f"The quota of {api.title} is spent until {datetime.fromtimestamp(until, UTC):%Y-%m-%d %H:%M} UTC", until
        )


class NotEntitled(Unavailable):
    pass


class ServerTrouble(Unavailable):
    """The service keeps failing on this request, and perhaps on no other."""


class BadRequest(Exception):
    """The service will never answer this request, though it answers others."""


class QueryTooLong(BadRequest):
    pass


class Ledger(Protocol):
    """What all workers know together."""

    def take_turn(self, api: Api) -> None:
        """Return when a request may be sent, or raise `Unavailable`."""

    def note_quota(self, api: Api, remaining: int | None, resets: float | None) -> None: ...

    def recall(self, request: str) -> Answer | None: ...

    def keep(self, request: str, answer: Answer) -> None: ...


class Service:
    """A connection to one service. Keys travel in headers only, and redirects are never followed with them."""

    title: str

    def __init__(
        self, url: str, ledger: Ledger, headers: Mapping[str, str], keys: Iterable[str], first_pause: float
    ) -> None:
        self._keys = [key for key in keys if key]
        if not all(map(is_well_formed, self._keys)):
            raise Refused(f"The {self.title} key holds a space or another character that no key has.")
        self.ledger, self._first_pause = ledger, first_pause
        headers = {"Accept": "application/json", **headers}
        self._http = httpx.Client(base_url=url, headers=headers, timeout=60, verify=_certificates())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def get(self, api: Api, path: str, **params: str | int) -> Answer:
        """A success, a redirect or a 404, from the ledger if it was asked before."""
        request = f"{self.title} {path}?{urlencode(params)}"
        if (answer := self.ledger.recall(request)) is None:
            answer = self.ask(api, path, **params)
            self.ledger.keep(request, answer)
        return answer

    def page(self, api: Api, path: str, **params: str | int) -> Any:
        """The body of a list, which is empty when nothing is found and so is never missing."""
        answer = self.get(api, path, **params)
        if answer.status != 200:
            raise BadRequest(f"{api.title} answered {answer.status} where a list was expected")
        return answer.body

    def ask(self, api: Api, path: str, **params: str | int) -> Answer:
        for attempt in range(ATTEMPTS):
            time.sleep(self._first_pause * 2 ** (attempt - 1) if attempt else 0)
            self.ledger.take_turn(api)
            try:
                response = self._http.get(path, params=params)
            except httpx.RequestError as error:
                trouble = Unavailable(f"{self.title} cannot be reached ({type(error).__name__})", time.time() + 300)
                continue
            answer = Answer(
                response.status_code, self._body(response), self._hide(response.headers.get("Location", ""))
            )
            self.check(api, answer, response.headers)
            if answer.status in (300, 301, 404) or (answer.status == 200 and isinstance(answer.body, dict)):
                return answer
            if answer.status == 429:
                trouble = Unavailable(f"{api.title} asks for fewer requests a second", time.time() + 60)
            elif 400 <= answer.status < 500 and answer.status not in (407, 408):
                kind = QueryTooLong if answer.status in (413, 414) else BadRequest
                raise kind(f"{api.title} answered {answer.status}: {self.explanation(answer)}".rstrip(": "))
            else:
                what = "something that is not JSON" if answer.status == 200 else answer.status
                trouble = ServerTrouble(f"{api.title} keeps answering {what}", time.time() + 120 * self._first_pause)
        raise trouble

    def check(self, api: Api, answer: Answer, headers: httpx.Headers) -> None:
        """Note the quota, and raise for an answer that trying again at once cannot change."""

    def explanation(self, answer: Answer) -> str:
        return ""

    def _body(self, response: httpx.Response) -> Any:
        try:
            return msgspec.json.decode(self._hide(response.text))
        except msgspec.DecodeError:
            return None

    def _hide(self, text: str) -> str:
        for key in self._keys:
            if len(key) >= SHORTEST_KEY:  # Anything shorter is no key, and would be found inside titles.
                text = text.replace(key, "[key]")
        return text


def is_well_formed(key: str) -> bool:
    return all("!" <= character <= "~" for character in key)


def header_number(headers: httpx.Headers, name: str) -> int | None:
    value = headers.get(name, "")
    return int(value) if value.isdecimal() else None
