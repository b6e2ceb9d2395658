"""Invented academics, and short ways to see what a harvest stored."""

from matching.links import Settled, set_verdicts
from matching.models import Nomination
from matching.papers.reading import all_papers
from matching.profiles import profile_ids
from tests import invented


def academic(given, surname, *ids, field="02/A1", orcid=""):
    person = invented.academic(given, surname, field, ids=ids)
    person.orcid = orcid
    person.save()
    return person


def judge(person, answers, source="scopus"):
    rows = profile_ids(source, answers)
    set_verdicts(source, {person.pk: {rows[id]: Settled(answer) for id, answer in answers.items()}})


def stored(source="scopus"):
    return {packed.paper.id: packed for packed in all_papers(source)}


def nominated(person):
    return set(Nomination.objects.filter(academic=person).values_list("profile__author_id", flat=True))


def linked(person):
    return set(person.links.values_list("profile__author_id", flat=True))
