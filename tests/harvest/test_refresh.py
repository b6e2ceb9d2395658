"""Profiles are merged, split and removed between one harvest and the next."""

import pytest

from matching.models import Doubt, Profile, Verdict
from matching.papers.reading import papers_of
from tests.harvest.cast import academic, judge, linked, nominated
from tests.sources.papers import author, paper

BYSTANDER = paper(50, author(5, "Ida", "Senza"))


def ugo(id):
    return author(id, "Ugo", "Neri")


def doubts():
    return set(Doubt.objects.values_list("academic__surname", "profile__author_id", "reason"))


def successors(id):
    return set(Profile.objects.get(author_id=id).successors.values_list("author_id", flat=True))


@pytest.fixture
def neri(services, harvest):
    """Ugo Neri, under whose name a harvest has found profiles 1 and 2."""
    services.load([paper(10, ugo(1)), paper(11, ugo(1)), paper(20, ugo(2)), BYSTANDER])
    person = academic("Ugo", "NERI")
    judge(academic("Ida", "SENZA"), {"5": "yes"})
    harvest()
    return person


def test_a_refresh_with_no_change_but_a_new_paper_reopens_nothing(services, harvest, neri):
    judge(neri, {"1": "yes", "2": "no"})
    services.load([*services.scopus.papers.values(), paper(12, ugo(1))])
    assert harvest()["papers_added"] == 0
    assert (harvest("--refresh")["papers_added"], doubts()) == (1, set())


def test_a_rejected_profile_merged_into_a_confirmed_one_reopens_that_case_once(services, harvest, neri):
    judge(neri, {"1": "yes", "2": "no"})
    verdicts = list(Verdict.objects.values())
    services.load([paper(10, ugo(1)), paper(11, ugo(1)), paper(20, ugo(1)), BYSTANDER])
    services.scopus.forwards = {"2": ["1"]}
    result = harvest("--refresh")
    assert (result["profiles_merged"], result["cases_reopened"]) == (1, 1)
    assert (doubts(), successors("2"), nominated(neri)) == ({("NERI", "2", "merged")}, {"1"}, {"1"})
    assert [len(papers) for papers in papers_of("scopus", ["1", "2"]).values()] == [3, 0]
    assert list(Verdict.objects.values()) == verdicts
    Doubt.objects.all().delete()
    assert (harvest("--refresh")["cases_reopened"], doubts()) == (0, set())


def test_the_merger_of_two_confirmed_profiles_leaves_nothing_to_ask(services, harvest, neri):
    judge(neri, {"1": "yes", "2": "yes"})
    services.load([paper(10, ugo(1)), paper(11, ugo(1)), paper(20, ugo(1)), BYSTANDER])
    services.scopus.forwards = {"2": ["1"]}
    assert (harvest("--refresh")["profiles_merged"], doubts()) == (1, set())


def test_a_confirmed_profile_that_absorbs_an_unjudged_one_is_reopened(services, harvest, neri):
    judge(neri, {"1": "yes"})
    services.load([paper(10, ugo(1)), paper(11, ugo(1)), paper(20, ugo(1)), BYSTANDER])
    services.scopus.forwards = {"2": ["1"]}
    harvest("--refresh")
    assert doubts() == {("NERI", "1", "merged")}


def test_each_successor_of_a_split_profile_becomes_a_candidate_and_none_a_link(services, harvest, neri):
    judge(neri, {"1": "yes"})
    services.load([paper(10, ugo(7)), paper(11, ugo(8)), paper(20, ugo(2)), BYSTANDER])
    services.scopus.forwards = {"1": ["7", "8"]}
    harvest("--refresh")
    assert (doubts(), successors("1")) == ({("NERI", "1", "split")}, {"7", "8"})
    assert (nominated(neri), linked(neri)) == ({"2", "7", "8"}, {"1"})


def test_a_profile_that_survives_the_loss_of_some_papers_is_split_too(services, harvest, neri):
    judge(neri, {"1": "yes"})
    services.load([paper(10, ugo(1)), paper(11, ugo(8)), paper(20, ugo(2)), BYSTANDER])
    harvest("--refresh")
    assert (doubts(), successors("1")) == ({("NERI", "1", "split")}, set())


def test_a_dead_id_is_reported_as_gone_and_its_owner_is_searched_for(services, harvest):
    services.load([paper(10, ugo(1))])
    person = academic("Ugo", "NERI", "9")
    assert harvest()["profiles_gone"] == 1
    assert (doubts(), nominated(person)) == ({("NERI", "9", "gone")}, {"1"})


def test_a_registry_id_passes_to_its_one_successor_only_under_the_same_name(services, harvest):
    services.load([paper(10, ugo(1)), paper(20, author(2, "Zeno", "Baldi"))])
    services.scopus.forwards = {"8": ["1"], "9": ["2"]}
    neri, senza = academic("Ugo", "NERI", "8"), academic("Ida", "SENZA", "9")
    harvest()
    assert (linked(neri), linked(senza), nominated(senza)) == ({"8", "1"}, {"9"}, {"2"})
    assert doubts() == {("SENZA", "9", "merged")}


def test_an_openalex_merger_without_a_redirect_is_traced_through_its_papers(services, harvest):
    services.load([paper(10, ugo(1))])
    person = academic("Ugo", "NERI")
    harvest("--source", "openalex")
    judge(person, {"A1": "yes"}, "openalex")
    services.load([paper(10, ugo(7))])
    harvest("--source", "openalex", "--refresh")
    assert (doubts(), successors("A1"), nominated(person)) == ({("NERI", "A1", "merged")}, {"A7"}, {"A7"})
