"""The words under which a search engine may hold an academic's name. They are safe inside a quoted query."""

import re
from typing import NamedTuple

from anyascii import anyascii

from matching.registry.names import PARTICLES

MAX_WORDS = 6
FINAL_ACCENTS = dict(zip("aeiou", "àèìòù", strict=True))


class Name(NamedTuple):
    given: str
    surname: str


def words(text: str) -> list[str]:
    return re.findall(r"[a-z]{1,40}", anyascii(text).lower())[:MAX_WORDS]


def surnames(surname: str) -> list[str]:
    """Each half of a double surname, with its particles apart and joined; the whole joined; and with its accents."""
    found, particles = [], []
    for word in words(surname):
        if word in PARTICLES:
            particles.append(word)
        else:
            found += [" ".join([*particles, word]), "".join([*particles, word])]
            particles = []
    found.append("".join(words(surname)))
    for particle in ("de", "di", "del", "della", "dalla"):
        if len(rest := found[0].removeprefix(particle)) > 3 and rest != found[0] and " " not in found[0]:
            found.append(f"{particle} {rest}")
    accented = re.sub(r"([aeiou])['’`]$", lambda match: FINAL_ACCENTS[match[1]], surname.lower().strip())
    if not accented.isascii():
        found.append(" ".join(re.findall(r"[^\W\d_]{1,40}", accented)[:MAX_WORDS]))
    return [spelling for spelling in dict.fromkeys(found) if spelling]
