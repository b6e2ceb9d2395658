"""Invented people and papers."""

from matching.sources.paper import Affiliation, Author, Paper

BOLOGNA = (Affiliation("Università di Bologna", "Bologna"),)
LYON = (Affiliation("Université de Lyon", "Lyon"),)


def author(id, given="Alba", surname="Fontanesi", affiliations=BOLOGNA, **more):
    return Author(str(id), given, surname, affiliations=affiliations, **more)


def paper(id, *authors, year=2020, **more):
    values = {"title": f"Study {id}", "doi": f"10.5555/study.{id}", "author_count": len(authors)} | more
    return Paper(id=str(id), authors=authors, year=year, **values)
