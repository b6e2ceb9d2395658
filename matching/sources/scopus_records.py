"""Papers from the JSON that Scopus Search and Abstract Retrieval answer with."""

from collections.abc import Iterable
from typing import Any

from matching.sources import values
from matching.sources.paper import Affiliation, Author, Paper
from matching.sources.values import BadRecord, dig, many, prose, text


def entries(answer: Any) -> list[Any]:
    """The rows of a search, without the one that stands for "no results"."""
    return [entry for entry in many(dig(answer, "search-results", "entry")) if dig(entry, "error") is None]


def search_paper(entry: dict[str, Any]) -> Paper:
    if "author" not in entry and "author-count" not in entry:
        raise BadRecord("the answer lists no authors: ask Scopus Search for view=COMPLETE")
    places = _places(entry, "afid")
    authors = _distinct(
        Author(
            id=values.author_id(dig(author, "authid")),
            given=text(dig(author, "given-name")) or text(dig(author, "initials")),
            surname=text(dig(author, "surname")),
            orcid=values.orcid(dig(author, "orcid")),
            affiliations=tuple(places[id] for id in values.ids(dig(author, "afid")) if id in places),
        )
        for author in many(entry.get("author"))
    )
    paper = _paper(entry, authors)
    paper.keywords = values.texts((text(entry.get("authkeywords")) or "").split("|"))
    stated = dig(entry, "author-count", "@total") or entry.get("author-count")
    paper.author_count = values.whole_number(stated, "author count") or len(authors)
    return paper


def abstract_paper(response: dict[str, Any]) -> Paper:
    """The paper of an `abstracts-retrieval-response` in the FULL view."""
    if not response.get("coredata"):
        raise BadRecord("the answer does not say which paper it is about: ask Abstract Retrieval for view=FULL")
    places = _places(response, "@id")
    authors = _distinct(
        Author(
            id=values.author_id(dig(author, "@auid")),
            given=text(dig(author, "ce:given-name") or dig(author, "preferred-name", "ce:given-name"))
            or text(dig(author, "ce:initials")),
            surname=text(dig(author, "ce:surname")),
            affiliations=tuple(
                places[id]
                for id in values.ids([dig(one, "@id") for one in many(dig(author, "affiliation"))])
                if id in places
            ),
        )
        for author in many(dig(response, "authors", "author"))
    )
    paper = _paper(response["coredata"], authors)
    paper.keywords = values.texts(dig(response, "authkeywords", "author-keyword"))
    paper.subjects = values.texts([dig(area, "@code") for area in many(dig(response, "subject-areas", "subject-area"))])
    paper.author_count = len(authors)
    paper.references = references(response)
    return paper


def references(response: dict[str, Any]) -> tuple[str, ...]:
    """The cited papers' ids, in the FULL view or the REF view."""
    full = many(dig(response, "item", "bibrecord", "tail", "bibliography", "reference"))
    items = (item for one in full for item in many(dig(one, "ref-info", "refd-itemidlist", "itemid")))
    cited = [item for item in items if dig(item, "@idtype") == "SGR"]
    return values.ids(cited or [dig(one, "scopus-id") for one in many(dig(response, "references", "reference"))])


def _paper(core: dict[str, Any], authors: tuple[Author, ...]) -> Paper:
    return Paper(
        id=values.paper_id(core.get("eid") or core.get("dc:identifier")),
        title=prose(core.get("dc:title")) or "",
        authors=authors,
        doi=values.doi(core.get("prism:doi")),
        year=values.year((text(core.get("prism:coverDate")) or "")[:4]),
        venue=prose(core.get("prism:publicationName")),
        abstract=prose(core.get("dc:description")),
    )


def _places(record: dict[str, Any], id_key: str) -> dict[str | None, Affiliation]:
    return {
        text(dig(place, id_key)): Affiliation(prose(dig(place, "affilname")), text(dig(place, "affiliation-city")))
        for place in many(record.get("affiliation"))
    }


def _distinct(authors: Iterable[Author]) -> tuple[Author, ...]:
    """Scopus repeats an author once for each affiliation."""
    found: dict[str | int, Author] = {}
    for place, author in enumerate(authors):
        first = found.setdefault(author.id or place, author)
        first.affiliations = tuple(dict.fromkeys(first.affiliations + author.affiliations))
    return tuple(found.values())
