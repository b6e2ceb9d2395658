"""The product's own format: one `Paper` a line, as JSON."""

from typing import Any

import msgspec

from matching.sources import values
from matching.sources.paper import Affiliation, Author, Paper
from matching.sources.values import MAX_ID_LENGTH, PLACEHOLDER_AUTHORS, SOURCES, YEARS, BadRecord, many, text

REQUIRED = ("id", "title", "authors")
_decode = msgspec.json.Decoder(Paper).decode


def clean_paper(line: bytes) -> Paper | None:
    """The paper of a line that needs no mending, several times faster than `mended_paper`; otherwise None."""
    try:
        paper = _decode(line)
    except (ValueError, RecursionError):
        return None
    references = "".join(paper.references)
    clean = (
        paper.source in SOURCES
        and (paper.reference_source is None or (paper.reference_source.isalpha() and paper.reference_source.islower()))
        and (paper.year is None or paper.year in YEARS)
        and (paper.author_count is None or 0 <= paper.author_count < 10**9)
        and _is_plain(paper.id)
        and (not paper.references or (references.isascii() and references.encode().isalnum() and all(paper.references)))
        and b"\\u0000" not in line
    )
    if not clean:
        return None
    for author in paper.authors:
        if author.id is not None and not _is_plain(author.id):
            return None
        if author.orcid is not None:
            author.orcid = values.orcid(author.orcid)
    if paper.doi is not None:
        paper.doi = values.doi(paper.doi)
    return paper


def _is_plain(id: str) -> bool:
    return id.isalnum() and len(id) <= MAX_ID_LENGTH and id not in PLACEHOLDER_AUTHORS


def mended_paper(record: dict[str, Any]) -> Paper:
    """A paper as people write it: nulls for lists, numbers for ids, text for numbers, ids with prefixes."""
    if missing := [key for key in REQUIRED if record.get(key) is None]:
        raise BadRecord(f"the paper has no {' and no '.join(missing)}")
    if not isinstance(record["authors"], list) or not all(isinstance(one, dict) for one in record["authors"]):
        raise BadRecord('authors must be a list of objects such as {"id": …, "surname": …}')
    source = (text(record.get("source")) or "scopus").lower()
    if source not in SOURCES:
        raise BadRecord(f"the source {source[:40]!r} is neither {' nor '.join(SOURCES)}")
    namespace = text(record.get("reference_source"))
    references = filter(None, map(text, many(record.get("references"))))
    return Paper(
        id=values.paper_id(record["id"]),
        title=text(record["title"]) or "",
        authors=tuple(map(_author, record["authors"])),
        source=source,
        doi=values.doi(record.get("doi")),
        year=values.year(record.get("year")),
        venue=text(record.get("venue")),
        abstract=text(record.get("abstract")),
        keywords=values.texts(record.get("keywords")),
        subjects=values.texts(record.get("subjects")),
        author_count=values.whole_number(record.get("author_count"), "author count"),
        references=tuple(values.ID_PREFIX.sub("", reference) for reference in references),
        reference_source=namespace and namespace.lower(),
    )


def _author(record: dict[str, Any]) -> Author:
    return Author(
        id=values.author_id(record.get("id")),
        given=text(record.get("given")),
        surname=text(record.get("surname")),
        orcid=values.orcid(record.get("orcid")),
        affiliations=tuple(
            Affiliation(text(one.get("name")), text(one.get("city")))
            if isinstance(one, dict)
            else Affiliation(text(one))
            for one in many(record.get("affiliations"))
        ),
    )
