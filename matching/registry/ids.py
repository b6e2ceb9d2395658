"""Author ids and ORCID iDs, as people keep them in a spreadsheet's cells."""

import re
from typing import NamedTuple
from unicodedata import normalize

from matching.sources.values import MAX_ID_LENGTH, ORCID, PLACEHOLDER_AUTHORS

NOT_AN_ID = frozenset({"0", "na", "nd", "nan", "no", "none", "nessuno"})
ADDRESS = r"(?P<address>(?:https?://|www\.|(?:scopus\.com|openalex\.org|orcid\.org)/)[^\s;|,\"]+)"
LABELS = re.compile(
    ADDRESS + r"|(?<!\S)-(?!\S)"
    r"|\b(?:(?:scopus|openalex|orcid|author|au)[ _-]?)+(?:id)?\b(?![./])|\b(?:and|or|e|o)\b(?![+-])|^=|[\"'()\[\]]",
    re.IGNORECASE,
)
PIECES = re.compile(
    ADDRESS
    + r"""
    | (?P<orcid>\d{4}[- ]?\d{4}[- ]?\d{4}[- ]?\d{3}[\dX])(?![\w.])
    | (?P<scientific>\d(?:[.,]\d+)?E\+?\d\d?)(?!\w)
    | (?P<grouped>\d{1,2}(?:[.,\s]\d{3}){3})(?:[.,]00?)?(?![\w.])
    | (?:9-s2\.0-)?(?P<number>\d+)(?:[.,]00?)?(?![\w.-])
    | (?P<other>[^\s,;|/:+&]+)""",
    re.IGNORECASE | re.VERBOSE,
)
IN_ADDRESS = re.compile(
    r"(?:author_?id[=/]|scopus\.com/(?:pages/)?authors?/)(\d+)|openalex\.org/(?:authors/)?(A\d+)", re.IGNORECASE
)


class AuthorIds(NamedTuple):
    profiles: tuple[tuple[str, str], ...] = ()  # (source, id)
    orcids: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()  # one line for each piece that is no usable id


def author_ids(cell: str) -> AuthorIds:
    """Every id in a cell. Each kind is told by its shape, so it does not matter which column holds it."""
    profiles, orcids, problems = [], [], []
    for piece in PIECES.finditer(LABELS.sub(lambda found: found["address"] or " ", normalize("NFKC", cell))):
        try:
            kind, value = _identify(piece)
        except ValueError as error:
            problems.append(str(error))
            continue
        if kind == "orcid":
            orcids.append(value)
        elif value.lower() not in NOT_AN_ID:
            profiles.append((kind, value))
    return AuthorIds(tuple(dict.fromkeys(profiles)), tuple(dict.fromkeys(orcids)), tuple(problems))


def _identify(piece: re.Match[str]) -> tuple[str, str]:
    kind = piece.lastgroup or ""
    text = piece[kind]
    if kind == "address":
        if found := IN_ADDRESS.search(text):
            text = found[1] or found[2]
        elif found := ORCID.search(text.upper()):
            kind, text = "orcid", found[0]
    if kind == "orcid":
        return "orcid", _checked_orcid(text)
    if kind == "scientific":
        text = _written_out(text)
    elif kind == "grouped":
        text = re.sub(r"\D", "", text)
    if text.isascii() and len(text) <= MAX_ID_LENGTH:
        if text.isdigit() or text.lower() in NOT_AN_ID:
            return "scopus", text
        if re.fullmatch(r"[Aa]\d+", text) and text.upper() not in PLACEHOLDER_AUTHORS:
            return "openalex", text.upper()
    raise ValueError(f"“{text[:60]}” is not a Scopus id, an OpenAlex id or an ORCID iD")


def _written_out(scientific: str) -> str:
    mantissa, exponent = scientific.upper().split("E")
    digits, length = re.sub(r"\D", "", mantissa), int(exponent) + 1
    if len(digits) < length or digits[length:].strip("0"):
        raise ValueError(
            f"the id {scientific[:60]} has lost digits in a spreadsheet: retype it in a cell formatted as text"
        )
    return digits[:length]


def _checked_orcid(text: str) -> str:
    digits = re.sub(r"[- ]", "", text.upper())
    total = 0
    for digit in digits[:-1]:
        total = (total + int(digit)) * 2
    if digits[-1] != "0123456789X"[(12 - total % 11) % 11]:
        raise ValueError(f"the ORCID iD {text} is mistyped: its check digit is wrong")
    return "-".join(digits[start : start + 4] for start in range(0, 16, 4))
