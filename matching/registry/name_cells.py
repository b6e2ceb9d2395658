"""The given names and surname in a row, from two columns or from one."""

from functools import lru_cache
from itertools import takewhile
from unicodedata import normalize

from matching.registry.names import PARTICLES, fold
from matching.registry.tables import BadRow, Columns, Table

MAX_NAME_LENGTH = 100
ONE_COLUMN = ("surname_first", "given_first", "full_name")
# These are also whole surnames, or whole given names.
JOINING = PARTICLES - {"li", "do", "ben", "bin", "santa", "al", "e", "o", "y", "d", "l", "dai", "das", "du"}


def has_name(columns: Columns) -> bool:
    return ("surname" in columns and "given" in columns) or any(column in columns for column in ONE_COLUMN)


def name_in(table: Table, cells: list[str]) -> tuple[str, str]:
    """(given, surname) in the letter case of the file."""
    given, surname = table.value(cells, "given"), table.value(cells, "surname")
    if not (given and surname):
        whole = next(((text, column) for column in ONE_COLUMN for text in table.values(cells, column)), None)
        if whole is None:
            raise BadRow(f"the row has no {'given name' if surname else 'surname' if given else 'name'}")
        given, surname = split_name(*whole)
    name = f"{surname} {given}"
    if len(name) > MAX_NAME_LENGTH:
        raise BadRow(f"the name is longer than {MAX_NAME_LENGTH} characters")
    if not (fold(given) and fold(surname)):
        raise BadRow(f"“{name}” is not a name")
    if "\ufffd" in name or "?" in name:
        raise BadRow(f"the name “{name}” lost a letter when the file was saved: retype it, and save as UTF-8 or xlsx")
    return normalize("NFC", given), normalize("NFC", surname)


@lru_cache(maxsize=1 << 17)
def split_name(text: str, column: str = "surname_first") -> tuple[str, str]:
    """(given, surname), where capitals, a separator or the lack of any other reading say where one ends."""
    words = text.replace(",", " ").split()
    if "," not in text and (by_capitals := _by_capitals(words)):
        marked = [half.split() for half in text.split("\xa0")]
        if len(marked) != 2 or not all(marked) or column != "surname_first":
            return by_capitals
    for separator in (",", "\xa0"):
        halves = [" ".join(half.split()) for half in text.split(separator)]
        if len(halves) == 2 and all(halves):
            surname_first = separator == "," or column != "given_first"
            return (halves[1], halves[0]) if surname_first else (halves[0], halves[1])
    if column != "full_name" and len(words) > 1:
        given, surname = (words[-1], words[:-1]) if column == "surname_first" else (words[0], words[1:])
        if all(word.lower() in JOINING for word in surname[:-1]) and surname[-1].lower() not in JOINING:
            return given, " ".join(surname)
    raise BadRow(
        f"cannot tell the surname from the given names in “{' '.join(words)[:MAX_NAME_LENGTH]}”: "
        "write the surname alone in capitals, or a comma after it"
    )


def _in_capitals(word: str) -> bool:
    """True of ROSSI, McLEOD and CANTù, but not of an initial."""
    return "." not in word and sum(map(str.isupper, word)) > max(1, sum(map(str.islower, word)))


def _by_capitals(words: list[str]) -> tuple[str, str] | None:
    capitals = [place for place, word in enumerate(words) if _in_capitals(word)]
    if not capitals:
        return None
    start, end = capitals[0], capitals[-1] + 1
    start -= len(list(takewhile(lambda word: fold(word) in PARTICLES and "." not in word, reversed(words[:start]))))
    surname, rest = words[start:end], words[:start] + words[end:]
    unbroken = all(_in_capitals(word) or fold(word) in PARTICLES for word in surname)
    # In "ROSSI MARIO G." the capitals say nothing.
    telling = any(word != word.upper() for word in rest)
    return (" ".join(rest), " ".join(surname)) if unbroken and telling and (start == 0 or end == len(words)) else None
