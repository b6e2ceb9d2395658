"""Invented people and papers."""

from itertools import count

from matching.jobs import run_here
from matching.linking import publish
from matching.links import refresh_links
from matching.models import Academic, Candidate, Job, Position, Profile, RegistryId, Run
from matching.papers.writing import store_papers
from matching.registry.entries import Entry
from matching.sources.paper import Affiliation, Author, Paper

_numbers = count(1)
_waiting = []
BOLOGNA = Affiliation("Università di Bologna", "Bologna")


def academic(given="Ada", surname="Inventata", field="09/E3", university="bologna", year=None, ids=(), **position):
    position |= {"field": field, "university": university}
    position |= {"given": given, "surname": surname}
    keys = Entry(given, surname)
    person = Academic.objects.create(name_key=keys.name, area=field[:2], **position)
    given_ids = [f"scopus:{author_id}" for author_id in ids]
    Position.objects.create(academic=person, year=year, name_group=keys.group, ids=given_ids, **position)
    for author_id in ids:
        RegistryId.objects.create(academic=person, profile=profile(author_id))
        refresh_links("scopus", [profile(author_id).pk])
    return person


def profile(author_id, source="scopus"):
    return Profile.objects.get_or_create(source=source, author_id=author_id)[0]


def author(author_id, given="Ada", surname="Inventata", at=BOLOGNA):
    return Author(author_id, given, surname, affiliations=(at,))


def paper(*authors, **fields):
    number = next(_numbers)
    return Paper(**{"id": f"p{number}", "title": f"Invented study {number}", "year": 2022, **fields}, authors=authors)


def store(papers):
    _waiting.append(papers)
    return run_here(_store, {})


def _store(work):
    return store_papers(work, _waiting.pop())


def published_run(*candidates, source="scopus"):
    """A run with these outcomes: (academic, author id, decision), perhaps followed by a dict of other columns."""
    job = Job.objects.create(
        function="matching.linking.link", arguments={"source": source, "options": {}}, state="done"
    )
    run = Run.objects.create(job=job, source=source, method="auto")
    for person, author_id, decision, *more in candidates:
        probability = {"match": 0.99, "no_match": 0.01, "review": 0.6}[decision]
        columns = {"probability": probability, "predicted": probability > 0.5, "stage": "learned"}
        columns |= {"reason": "unsure" if decision == "review" else "", **dict(*more)}
        Candidate.objects.create(
            run=run, academic=person, profile=profile(author_id, source), decision=decision, **columns
        )
    publish(run)
    return run
