"""Every page and API endpoint that can be reached by following links, timed over HTTP."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from html import unescape
from typing import Any
from urllib.parse import parse_qs, urljoin, urlsplit

import httpx
from django.urls import Resolver404, URLResolver, get_resolver, resolve

ADDRESS = re.compile(r'"((?:http://127\.0\.0\.1:\d+)?[/?][^"\s<>{]*)"')
NO_PAGE = (400, 405, 409)  # needs a parameter, a POST, or a user who holds no blind case
VISITS = 20  # of each kind of page, each to another address while there is one


def crawl(client: httpx.Client, starts: Iterable[str]) -> dict[str, list[float]]:
    """Seconds by kind of page: its name among the URLs and the names of its parameters."""
    waiting: dict[str, list[str]] = defaultdict(list)
    seconds: dict[str, list[float]] = defaultdict(list)
    seen: set[str] = set()
    no_pages: set[str] = set()
    chance = random.Random(0)

    def note(address: str) -> None:
        if address not in seen and (kind := _kind(address)):
            seen.add(address)
            waiting[kind].append(address)

    for start in starts:
        note(start)
    while due := [kind for kind in waiting.keys() - no_pages if len(seconds[kind]) < VISITS]:
        for kind in sorted(due):
            addresses = waiting[kind]
            address = addresses.pop(chance.randrange(len(addresses))) if len(addresses) > 1 else addresses[0]
            with client.stream("GET", address, follow_redirects=True) as page:
                if page.status_code in NO_PAGE or _is_download(page):
                    no_pages.add(kind)
                    continue
                page.read()
            if not page.is_success:
                print(f"    {address} answers {page.status_code}")
            seconds[kind].append(page.elapsed.total_seconds())
            for link in ADDRESS.findall(page.text):
                note(urlsplit(urljoin(address, unescape(link)))._replace(scheme="", netloc="", fragment="").geturl())
    return {kind: seconds[kind] for kind in sorted(seconds) if kind not in no_pages}


def unvisited(kinds: Iterable[str]) -> list[str]:
    return sorted(set(_names(get_resolver().url_patterns)) - {kind.split()[0] for kind in kinds})


def _is_download(page: httpx.Response) -> bool:
    return bool(page.headers.get("Content-Disposition", "").startswith("attachment"))


def _kind(address: str) -> str | None:
    parts = urlsplit(address)
    try:
        name = resolve(parts.path).url_name
    except Resolver404:
        return None
    return " ".join([name or parts.path, *sorted(parse_qs(parts.query).keys() - {"source"})])


def _names(patterns: Iterable[Any]) -> Iterator[str]:
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            yield from _names(pattern.url_patterns)
        elif pattern.name:
            yield pattern.name
