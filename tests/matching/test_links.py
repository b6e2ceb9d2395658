import pytest

from matching.links import Settled, set_verdicts
from matching.models import Doubt, Link
from tests.invented import academic, profile, published_run

pytestmark = pytest.mark.django_db


def links():
    return set(Link.objects.values_list("academic__given", "profile__author_id", "origin"))


def clashing():
    return set(Doubt.objects.filter(reason="clash").values_list("academic__given", flat=True))


def say(person, answer, papers=()):
    set_verdicts("scopus", {person.pk: {profile("1").pk: Settled(answer, papers)}})


def test_a_verdict_outranks_the_registry_which_outranks_a_run():
    ada, bea = academic("Ada"), academic("Bea")
    published_run((ada, "1", "match"))
    assert links() == {("Ada", "1", "run")}
    academic("Cleo", ids=["1"])
    assert links() == {("Cleo", "1", "registry")}
    say(bea, "yes")
    assert (links(), clashing()) == ({("Bea", "1", "verdict")}, {"Cleo"})


@pytest.mark.parametrize("answer", ["no", "mixed", "withheld"])
def test_a_new_run_does_not_link_what_people_would_not(answer):
    ada = academic()
    say(ada, answer)
    published_run((ada, "1", "match"))
    assert links() == set()


def test_nobody_has_a_profile_that_equals_claim_until_one_gives_way():
    ada, bea = academic("Ada"), academic("Bea")
    published_run((ada, "1", "match"), (bea, "1", "match"))
    assert (links(), clashing()) == (set(), {"Ada", "Bea"})
    say(bea, "no")
    assert (links(), clashing()) == ({("Ada", "1", "run")}, set())


def test_a_profile_that_is_divided_is_not_linked_whole_to_anyone():
    ada, bea = academic("Ada"), academic("Bea")
    published_run((bea, "1", "match"))
    say(ada, "some", ("p1",))
    assert list(Link.objects.values_list("academic", "whole", "papers")) == [(ada.pk, False, ["p1"])]
    assert clashing() == {"Bea"}


def test_only_the_last_run_counts():
    ada = academic()
    published_run((ada, "1", "match"))
    published_run((ada, "2", "match"))
    assert links() == {("Ada", "2", "run")}
