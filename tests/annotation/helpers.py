"""Curators at work, with profiles named by their author ids."""

from annotation.cases import DERIVED, case_for, refresh_cases
from annotation.judging import judge
from annotation.models import Case, JudgedPair
from annotation.sheets import show
from annotation.verdicts import gold_labels, settle
from matching.links import changing_links, refresh_links
from matching.models import Doubt, Link, Verdict
from tests.invented import academic, profile, published_run


def case(person):
    return case_for(person, "scopus")


def answer(curator, person, answers, **options):
    return judge(curator, case(person), {profile(id).pk: given for id, given in answers.items()}, **options)


def shown(user, person, purpose="review"):
    return show(case(person), user, purpose)


def state(person):
    found = case(person)
    return f"{found.state} {found.reason}".strip()


def links(person):
    return dict(person.links.values_list("profile__author_id", "origin"))


def gold(person):
    return {label.author_id: (label.answer, label.how) for label in gold_labels() if label.academic == person.pk}


def people(count, decision="review", **position):
    """Academics with one candidate each, whose author id is their place in the list."""
    made = [academic(surname=f"Inventata {'x' * number}".strip(), **position) for number in range(count)]
    published_run(*((person, str(number), decision) for number, person in enumerate(made)))
    return made


def assert_equals_a_fresh_derivation():
    def stored():
        pair = ("case", "profile", "status", "answer", "papers", "how", "curators", "machine_in_view")
        tables = (
            Link.objects.values_list("academic", "profile", "origin", "whole", "papers"),
            Doubt.objects.values_list("academic", "profile", "reason"),
            Verdict.objects.values_list("academic", "profile", "answer", "papers"),
            JudgedPair.objects.values_list(*pair),
            Case.objects.values_list("academic", "state", "reason", "priority", "outcome", "searched", "awaits_second"),
        )
        return [sorted(rows) for rows in tables]

    before, stamps = stored(), set(Case.objects.values_list("pk", *DERIVED))
    refresh_cases("scopus")
    assert set(Case.objects.values_list("pk", *DERIVED)) == stamps
    with changing_links():
        settle("scopus", list(Case.objects.all()))
        refresh_links("scopus")
    assert stored() == before
