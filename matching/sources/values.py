"""Single values as the sources spell them, brought to one form. A value that cannot be used raises `BadRecord`."""

import html
import re
from typing import Any
from unicodedata import normalize

SOURCES = ("scopus", "openalex")
MAX_ID_LENGTH = 64
YEARS = range(1000, 3000)
# OpenAlex's "unassigned" and "deleted" authors, which would join strangers in the co-author graph.
PLACEHOLDER_AUTHORS = frozenset({"A9999999999", "A5317838346"})

ID_PREFIX = re.compile(r"^(?:[29]-s2\.0-|SCOPUS_ID:|AUTHOR_ID:|https?://(?:api\.)?openalex\.org/(?:\w+s/)?)", re.I)
SPREADSHEET_NUMBER = re.compile(r"\d[.,]\d+E\+\d+", re.I)
MARKUP = re.compile(r"</?(?:inf|sup|sub|scp|i|b|em|strong|italic|bold|mml:\w+)(?: [^<>]*)?>")
DOI = re.compile(r"10\.\d{4,9}/\S+")
ORCID = re.compile(r"\d{4}-\d{4}-\d{4}-\d{3}[\dX]")


class BadRecord(ValueError):
    """Why one record cannot become a paper."""


def many(value: Any) -> list[Any]:
    """A repeatable field, which may come as a list, one item or nothing."""
    if isinstance(value, list):
        return [item for item in value if item is not None]
    return [] if value is None else [value]


def dig(value: Any, *path: str) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text(value: Any) -> str | None:
    """Text, which Scopus may wrap as {"$": ...} and people may write as a number."""
    if isinstance(value, dict):
        value = value.get("$")
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool | list | dict):
        raise BadRecord(f"expected text, found {str(value)[:40]}")
    return None if value is None else str(value).replace("\0", "").strip() or None


def prose(value: Any) -> str | None:
    """Text on one line, without the publisher's markup."""
    found = text(value)
    return found and " ".join(normalize("NFC", html.unescape(MARKUP.sub("", found))).split())


def texts(values: Any) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(prose, many(values)))))


def whole_number(value: Any, what: str) -> int | None:
    found = text(value)
    if found is None:
        return None
    if not re.fullmatch(r"\d{1,9}(\.0+)?", found):
        raise BadRecord(f"the {what} {found[:40]!r} is not a whole number")
    return int(float(found))


def year(value: Any) -> int | None:
    found = whole_number(value, "year")
    if found is not None and found not in YEARS:
        raise BadRecord(f"the year {found} is not between {YEARS[0]} and {YEARS[-1]}")
    return found


def bare_id(value: Any) -> str | None:
    """An id without the prefix or address that one file gives it and another does not."""
    if isinstance(value, str) and "\0" in value:
        raise BadRecord("an id holds a NUL character")
    found = ID_PREFIX.sub("", text(value) or "")
    if len(found) > MAX_ID_LENGTH:
        raise BadRecord(f"the id {found[:20]}… is longer than {MAX_ID_LENGTH} characters")
    if SPREADSHEET_NUMBER.fullmatch(found):
        raise BadRecord(f"a spreadsheet has rounded the id {found}; use the file as it was exported")
    return found or None


def paper_id(value: Any) -> str:
    found = bare_id(value)
    if found is None:
        raise BadRecord("the paper has no id")
    return found


def author_id(value: Any) -> str | None:
    found = bare_id(value)
    return None if found in PLACEHOLDER_AUTHORS else found


def ids(values: Any) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(bare_id, many(values)))))


def doi(value: Any) -> str | None:
    found = DOI.search(text(value) or "")
    return found[0].lower() if found else None


def orcid(value: Any) -> str | None:
    found = ORCID.search((text(value) or "").upper())
    return found[0] if found else None
