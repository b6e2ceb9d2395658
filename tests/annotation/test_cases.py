"""What runs, harvests and the registry do to cases."""

import pytest
from django.utils import timezone

from annotation.cases import refresh_cases
from annotation.judging import undo
from annotation.models import Case, Judgement
from matching.links import refresh_links
from matching.models import Coverage, Doubt, Run, Search
from matching.registry.corrections import merge_academics, split_academic
from tests.annotation.helpers import answer, assert_equals_a_fresh_derivation, gold, links, people, state
from tests.invented import academic, profile, published_run
from tests.processes import lead

pytestmark = pytest.mark.django_db


def test_a_run_gives_everyone_a_state_and_a_reason():
    everyone = sure, doubtful, rejected, unknown, _seed = [*(academic() for _ in range(4)), academic(ids=["9"])]
    published_run((sure, "1", "match"), (doubtful, "2", "review", {"reason": "mixed"}), (rejected, "3", "no_match"))
    assert Case.objects.count() == 5
    assert [*map(state, everyone)] == ["linked", "open mixed", "search no_match", "search no_candidate", "linked"]
    assert links(doubtful) == links(unknown) == {}


@pytest.mark.parametrize("decision", ["match", "no_match", "review"])
def test_a_new_run_never_overwrites_a_judgement(curator, colleague, decision):
    everyone = people(5)
    for number, value in enumerate(["yes", "no", "mixed", "unsure", "yes"]):
        answer(curator, everyone[number], {str(number): value})
    answer(colleague, everyone[4], {"4": "no"})
    before = [(state(one), links(one), gold(one)) for one in everyone]
    rival = academic()
    published_run((rival, "0", "match"), *((one, str(number), decision) for number, one in enumerate(everyone)))
    assert [(state(one), links(one), gold(one)) for one in everyone] == before
    assert links(rival) == {}


def test_a_match_for_someone_judged_absent_is_put_to_a_curator(curator):
    ada = academic()
    published_run()
    answer(curator, ada, {}, outcome="absent")
    published_run((ada, "1", "no_match"))
    assert state(ada) == "done"
    published_run((ada, "1", "match"))
    assert (state(ada), links(ada)) == ("open new_match", {"1": "run"})


def test_not_fetched_is_never_taken_for_no_profile():
    early, late, never = academic(), academic(), academic()
    Coverage.objects.create(source="scopus", since=2015)
    Search.objects.create(academic=early, source="scopus", finished_at=timezone.now())
    published_run()
    Search.objects.create(academic=late, source="scopus", finished_at=timezone.now())
    refresh_cases("scopus", [late.pk])
    assert [*map(state, (early, late, never))] == ["search no_candidate", "waiting not_run", "waiting not_fetched"]
    published_run()
    assert [*map(state, (late, never))] == ["search no_candidate", "waiting not_fetched"]


def test_someone_imported_after_a_run_waits_for_the_next(tmp_path):
    (ada,) = people(1)
    Run.objects.update(inputs={"last_academic": ada.pk})
    (file := tmp_path / "registry.csv").write_text("Cognome e Nome,Ateneo,S.C.\nFITTIZIO Ugo,BARI,05/E1\n")
    lead("import_registry", file)
    assert list(Case.objects.exclude(academic=ada).values_list("state", "reason")) == [("waiting", "not_run")]


@pytest.mark.parametrize("reason", ["merged", "split", "gone"])
def test_a_moved_profile_reopens_its_case_alone_until_it_is_answered(curator, reason):
    ada, eva, _open = people(3)
    answer(curator, ada, {"0": "yes"})
    answer(curator, eva, {"1": "yes"})
    others = list(Case.objects.exclude(academic=ada).order_by("pk").values())
    Doubt.objects.create(academic=ada, profile=profile("0"), reason=reason)
    refresh_links("scopus", [profile("0").pk], [ada.pk])
    assert (state(ada), links(ada)) == (f"open {reason}", {"0": "verdict"})
    assert Case.objects.order_by("-priority")[0].academic == ada
    assert list(Case.objects.exclude(academic=ada).order_by("pk").values()) == others
    again = answer(curator, ada, {"0": "yes"})
    assert state(ada) == "done"
    undo(curator, again.batch)
    assert state(ada) == f"open {reason}"


def test_an_id_that_the_registry_gives_to_two_opens_both_cases_before_any_run(curator):
    ada, eva = academic(ids=["1"]), academic(ids=["1"])
    assert list(Case.objects.values_list("state", "reason")) == [("open", "clash")] * 2
    answer(curator, ada, {"1": "no"})
    assert (state(eva), links(eva)) == ("linked", {"1": "registry"})


def test_a_merge_keeps_both_histories_and_disputes_where_they_differ(curator):
    kept, gone = people(2)
    answer(curator, kept, {"0": "yes", "2": "no"})
    moved = answer(curator, gone, {"1": "yes", "2": "yes"})
    merge_academics(kept, gone)
    assert (state(kept), links(kept)) == ("disputed disagreement", {"0": "verdict", "1": "verdict"})
    assert (Case.objects.count(), Judgement.objects.count(), links(gone)) == (1, 2, {})
    assert_equals_a_fresh_derivation()
    undo(curator, moved.batch)
    assert (state(kept), gold(kept).keys()) == ("open unsure", {"0", "2"})


def test_a_merge_ends_the_clash_between_the_two(curator, colleague):
    kept, gone = people(2)
    answer(curator, kept, {"0": "yes", "1": "no"})
    answer(colleague, gone, {"0": "yes", "1": "no"}, insist="refer")
    merge_academics(kept, gone)
    assert (state(kept), links(kept)) == ("done", {"0": "verdict"})


def test_whoever_is_left_without_a_candidate_by_a_split_waits_for_the_next_run():
    (ada,) = people(1, "match", year=2019)
    latest = ada.positions.create(given=ada.given, surname=ada.surname, year=2020, university="bari", field="05/E1")
    eva = split_academic(ada, [latest.pk])
    assert (state(ada), state(eva)) == ("waiting not_run", "linked")


def test_after_a_split_both_are_asked_about_again(curator, colleague):
    (ada,) = people(1)
    moved = ada.positions.create(given=ada.given, surname=ada.surname, year=2020, university="bari", field="05/E1")
    answer(curator, ada, {"0": "yes"}, key="k")
    eva = split_academic(ada, [moved.pk])
    assert [(state(one), links(one), gold(one)) for one in (ada, eva)] == [("open divided", {}, {})] * 2
    answer(colleague, eva, {"0": "yes"})
    answer(curator, ada, {"0": "no"})
    assert (gold(ada), gold(eva)) == ({"0": ("no", "single")}, {"0": ("yes", "single")})
    assert_equals_a_fresh_derivation()
