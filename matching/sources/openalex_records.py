"""Papers from OpenAlex's works, as its API and its snapshot give them."""

from typing import Any

from matching.registry.names import PARTICLES
from matching.sources import values
from matching.sources.paper import Affiliation, Author, Paper
from matching.sources.values import dig, many, prose, text


def is_work(record: dict[str, Any]) -> bool:
    return "authorships" in record


def work_paper(work: dict[str, Any]) -> Paper:
    authors = tuple(map(_author, many(work.get("authorships"))))
    location = work.get("primary_location")
    return Paper(
        id=values.paper_id(work.get("id")),
        title=prose(work.get("title") or work.get("display_name")) or "",
        authors=authors,
        source="openalex",
        doi=values.doi(work.get("doi")),
        year=values.year(work.get("publication_year")),
        venue=prose(dig(location, "source", "display_name") or dig(location, "raw_source_name")),
        abstract=_abstract(work.get("abstract_inverted_index")),
        keywords=values.texts([dig(one, "display_name") or dig(one, "keyword") for one in many(work.get("keywords"))]),
        subjects=subjects(work),
        author_count=values.whole_number(work.get("authors_count"), "author count") or len(authors),
        references=values.ids(work.get("referenced_works")),
    )


def subjects(work: dict[str, Any]) -> tuple[str, ...]:
    """A subfield's number is its ASJC code, which Scopus uses too."""
    subfields = (text(dig(topic, "subfield", "id")) for topic in many(work.get("topics")))
    return values.texts([subfield.rpartition("/")[2] for subfield in subfields if subfield])


def split_name(name: str | None) -> tuple[str | None, str | None]:
    """Given names and surname of a name printed whole, as "Anna De Luca" or "De Luca, Anna"."""
    surname, comma, given = (name or "").partition(",")
    if not comma:
        words = surname.split()
        particles = (
            place
            for place, word in enumerate(words)
            if place and len(word) > 1 and word.lower().rstrip("'’") in PARTICLES
        )
        start = next(particles, len(words) - 1)
        given, surname = " ".join(words[:start]), " ".join(words[start:])
    return given.strip() or None, surname.strip() or None


def _author(authorship: Any) -> Author:
    id = values.author_id(dig(authorship, "author", "id"))
    # A placeholder's own name is "Deleted Author".
    profile_name, printed = text(dig(authorship, "author", "display_name")), text(dig(authorship, "raw_author_name"))
    given, surname = split_name((profile_name or printed) if id else (printed or profile_name))
    places = [dig(one, "display_name") for one in many(dig(authorship, "institutions"))]
    return Author(
        id=id,
        given=given,
        surname=surname,
        orcid=values.orcid(dig(authorship, "author", "orcid")),
        affiliations=tuple(map(Affiliation, values.texts(places or dig(authorship, "raw_affiliation_strings")))),
    )


def _abstract(index: Any) -> str | None:
    if not isinstance(index, dict):
        return None
    words = sorted((place, word) for word, places in index.items() for place in many(places) if isinstance(place, int))
    return prose(" ".join(word for _, word in words))
