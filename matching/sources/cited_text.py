"""Keys for the free-text references of a Scopus CSV export, the same in each of its three styles."""

import re
from collections.abc import Iterator

from anyascii import anyascii

YEAR = re.compile(r"\((\d{4})\)")
# "Ma C.", "Ma, C.", "Gao S.-P.", "MacKerell Jr., A.D."
AUTHOR = re.compile(r"([^,;()]{1,60}?),? (?:[A-Z][a-z]?\.[- ]?){1,6}(?:,? ?Jr\.)?(?:[,;] |$)")
AFTER_VOLUME = re.compile(r"(, \d+)(?=[ ,.]|$).*|, pp?\. .*")
KEY_WORDS = 12


def reference_keys(cell: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(_key, _references(anyascii(cell))))))


def _references(cell: str) -> Iterator[str]:
    """The separator of references also stands between cited authors, and inside some titles."""
    pieces = cell.split("; ")
    start = 0
    for end, piece in enumerate(pieces, 1):
        undated_but_whole = end == len(pieces) or (not AUTHOR.fullmatch(piece) and AUTHOR.match(pieces[end]))
        if YEAR.search(piece) or undated_but_whole:
            yield "; ".join(pieces[start:end])
            start = end


def _key(reference: str) -> str:
    """First author, year, and the first words of title and source. The styles list different numbers of authors."""
    surnames, position = [], 0
    while author := AUTHOR.match(reference, position):
        surnames.append(author[1])
        position = author.end()
    rest = reference[position:].removeprefix("et al., ")
    year = YEAR.findall(rest)[-1:]
    words = re.findall(r"[a-z0-9]+", AFTER_VOLUME.sub(r"\1", YEAR.sub(" ", rest)).lower())[:KEY_WORDS]
    return " ".join([re.sub(r"\W", "", name).lower() for name in surnames[:1]] + year + words) if words else ""
