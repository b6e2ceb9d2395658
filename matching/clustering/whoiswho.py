"""The files of the WhoIsWho benchmark."""

import gzip
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from matching.clustering.records import Name, Record, parse_name, sampled
from matching.errors import Refused

MAX_FILE_BYTES = 4 << 30
Id = str | int


class Author(msgspec.Struct, gc=False):
    name: str | None = None
    org: str | None = None


class Paper(msgspec.Struct, gc=False):
    title: str | None = None
    abstract: str | None = None
    keywords: list[str | None] | str | None = None
    authors: list[Author] | None = None
    venue: str | None = None
    year: float | str | None = None
    references: list[Id] | None = None

    @property
    def keyword_list(self) -> list[str]:
        keywords = self.keywords.replace(",", ";").split(";") if isinstance(self.keywords, str) else self.keywords
        return [keyword.strip() for keyword in keywords or () if keyword and keyword.strip()]

    @property
    def text(self) -> str:
        organisations = dict.fromkeys(author.org for author in self.authors or ())
        return " ".join(filter(None, (*organisations, self.title, *self.keyword_list, self.venue, self.abstract)))


_decode_paper = msgspec.json.Decoder(Paper).decode


def read_groups(path: Path) -> dict[str, list[list[str]]]:
    """Name → a list of paper ids a person, from that layout or the training layout's author id → list."""
    people = _read(path, dict[str, list[list[Id]] | dict[str, list[Id]]], "names, each with a list of ids a person")
    return {name: _lists(entry) for name, entry in people.items()}


def read_names(path: Path) -> dict[str, list[str]]:
    """From a flat list too. Ids are sorted, so that the order of a labelled file tells a method nothing."""
    names = _read(path, dict[str, list[Id | list[Id]] | dict[str, list[Id]]], "names, each with its paper ids")
    return {name: sorted({paper for group in _lists(entry) for paper in group}) for name, entry in names.items()}


def read_papers(path: Path) -> dict[str, msgspec.Raw]:
    """Papers stay undecoded until their name's turn, which keeps long author lists out of memory."""
    papers: dict[str, msgspec.Raw] = _read(path, dict[str, msgspec.Raw], "paper ids, each with its paper")
    return papers


def write_clusters(path: Path, clusters: Mapping[str, list[list[str]]]) -> None:
    content = msgspec.json.encode(clusters)
    path.write_bytes(gzip.compress(content, mtime=0) if path.suffix.lower() == ".gz" else content)


def decode(papers: Mapping[str, msgspec.Raw], paper_id: str) -> Paper:
    if paper_id not in papers:
        raise Refused(f"Paper {paper_id!r} is not in the papers file")
    with _refusing(f"Paper {paper_id!r} is not in WhoIsWho's layout"):
        return _decode_paper(papers[paper_id])


def record(paper: Paper, name: str) -> Record:
    """The paper as seen by its author of that name, who is no co-author under any spelling."""
    wanted = parse_name(name)
    authors = paper.authors or []
    names = [parse_name(author.name or "") for author in authors]
    place, printed = _find(wanted, names)
    year = str(paper.year)[:4]
    return Record(
        name=printed,
        coauthors=sampled([other for index, other in enumerate(names) if index != place]),
        organisation="" if place is None else authors[place].org or "",
        title=paper.title or "",
        abstract=paper.abstract or "",
        keywords=paper.keyword_list,
        venue=paper.venue or "",
        year=int(year) if year.isdecimal() else 0,
        references=[str(reference) for reference in paper.references or ()],
    )


def _lists(entry: Any) -> list[list[str]]:
    items = entry.values() if isinstance(entry, dict) else entry
    return [list(map(str, item)) if isinstance(item, list) else [str(item)] for item in items]


def _find(wanted: Name, names: list[Name]) -> tuple[int | None, Name]:
    """The closest author: the same letters in either order, then a name that the same person could print."""
    spellings = {"".join((*wanted.given, wanted.surname)), "".join((wanted.surname, *wanted.given))}
    for place, name in enumerate(names):
        if "".join((*name.given, name.surname)) in spellings:
            return place, wanted
    for place, name in enumerate(names):
        if name.surname == wanted.surname and name.may_be(wanted):
            return place, name
    for place, name in enumerate(names):
        turned = Name((*name.given[1:], name.surname), "".join(name.given[:1]))
        if turned.surname == wanted.surname and name.surname and turned.may_be(wanted):
            return place, wanted
        if name.given and name.surname == "".join(wanted.given) and wanted.surname.startswith(name.given[0]):
            return place, wanted
    return None, wanted


def _read(path: Path, layout: Any, expected: str) -> Any:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            content = bytearray()
            while chunk := file.read(1 << 24):
                content += chunk
                if len(content) > MAX_FILE_BYTES:
                    raise Refused(f"{path} holds more than {MAX_FILE_BYTES >> 30} GB; split it by name")
    except (OSError, EOFError, zlib.error) as error:
        raise Refused(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}") from error
    with _refusing(f"{path} is not a UTF-8 JSON object of {expected}"):
        return msgspec.json.decode(memoryview(content)[3 * content.startswith(b"\xef\xbb\xbf") :], type=layout)


@contextmanager
def _refusing(problem: str) -> Iterator[None]:
    try:
        yield
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise Refused(f"{problem}: {error}") from error
