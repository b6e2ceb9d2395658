import pytest
from django.core.exceptions import PermissionDenied
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.conflicts import Owned, Stale
from annotation.judging import Reply, judge_many, last_judgement, undo
from annotation.models import Judgement
from annotation.queue import Queue, next_case
from matching.errors import Refused
from matching.links import Settled
from tests.annotation.helpers import answer, case, gold, links, people, shown, state
from tests.invented import academic, profile, published_run


def some(*papers):
    return Settled("some", papers)


@pytest.fixture
def namesakes(db):
    ada, eva = academic(), academic(field="05/E1")
    published_run((ada, "1", "review"), (eva, "1", "review"))
    return ada, eva


def test_an_answer_links_the_profiles_and_keeps_what_was_shown(curator):
    ada = academic()
    published_run((ada, "1", "review"), (ada, "2", "match"), (ada, "3", "no_match"))
    saved = answer(curator, ada, {"1": "yes", "2": "no", "3": "yes"}, note=" Two profiles. ")
    assert (state(ada), links(ada)) == ("done", {"1": "verdict", "3": "verdict"})
    assert gold(ada) == {"1": ("yes", "single"), "2": ("no", "single"), "3": ("yes", "single")}
    assert (saved.outcome, saved.note, saved.machine_in_view) == ("found", "Two profiles.", True)
    assert [one["decision"] for one in saved.evidence["profiles"]] == ["review", "match", "no_match"]


@pytest.mark.parametrize(
    ("value", "outcome", "expected"),
    [
        ("no", "none", "search rejected"),
        ("no", "absent", "done"),
        ("mixed", "", "done"),
        ("no", "cannot_tell", "unsure"),
        ("yes", "cannot_tell", "unsure"),
    ],
)
def test_outcomes_without_a_link_are_told_apart(curator, value, outcome, expected):
    (ada,) = people(1)
    answer(curator, ada, {"0": value}, outcome=outcome)
    assert (state(ada), links(ada)) == (expected, {})
    assert gold(ada) == ({} if expected == "unsure" else {"0": (value, "single")})


@pytest.mark.parametrize(
    ("answers", "options"),
    [
        ({}, {}),
        ({"0": "maybe"}, {}),
        ({"0": "some"}, {}),
        ({"0": some("p\0")}, {}),
        ({"0": "yes"}, {"outcome": "absent"}),
        ({"0": "no"}, {"outcome": "found"}),
        ({"0": "yes"}, {"note": "\0"}),
        ({"0": "yes"}, {"note": "\ud800"}),
        ({"0": "yes"}, {"note": "x" * 5001}),
        ({"0": "yes"}, {"key": "x" * 201}),
        ({"0": "yes"}, {"purpose": "imported"}),
        ({"0": "yes"}, {"purpose": "second"}),
        ({"0": "yes"}, {"purpose": "audit"}),
    ],
)
def test_an_answer_that_makes_no_sense_is_refused(curator, answers, options):
    (ada,) = people(1)
    with pytest.raises(Refused):
        answer(curator, ada, answers, **options)
    assert not Judgement.objects.exists()


def test_absence_cannot_stand_beside_a_confirmed_profile(curator):
    (ada,) = people(1)
    answer(curator, ada, {"0": "yes"})
    with pytest.raises(Refused, match="reject it too"):
        answer(curator, ada, {}, outcome="absent")


def test_a_profile_of_another_source_is_refused(curator):
    (ada,) = people(1)
    with pytest.raises(Refused, match="source"):
        judge_many(curator, "scopus", [Reply(ada.pk, {profile("A1", "openalex").pk: "yes"})])


def test_roles_limit_who_judges_adjudicates_and_undoes(viewer, curator, colleague, adjudicator):
    (ada,) = people(1)
    for user, purpose in ((viewer, "review"), (curator, "adjudication")):
        with pytest.raises(PermissionDenied):
            answer(user, ada, {"0": "yes"}, purpose=purpose)
    batch = answer(curator, ada, {"0": "yes"}).batch
    with pytest.raises(PermissionDenied):
        undo(colleague, batch)
    undo(adjudicator, batch)
    assert state(ada) == "open unsure"


def test_undo_goes_back_step_by_step_and_erases_nothing(curator):
    (ada,) = people(1, "match")
    answer(curator, ada, {"0": "yes"})
    last = answer(curator, ada, {"0": "no"})
    assert links(ada) == {}
    for _ in range(2):
        undo(curator, last.batch)
        assert links(ada) == {"0": "verdict"}
    assert Judgement.objects.live().count() == 1
    undo(curator, last_judgement(curator).batch)
    assert (state(ada), links(ada), last_judgement(curator)) == ("linked", {"0": "run"}, None)
    assert len(shown(curator, ada).history) == 2


def test_a_retry_is_applied_once_and_a_reused_key_not_at_all(curator, colleague):
    ada, eva = people(2)
    version = shown(curator, ada).version
    first, again = (answer(curator, ada, {"0": "yes"}, key="k", version=version) for _ in range(2))
    assert first == again
    with pytest.raises(Stale):
        answer(curator, ada, {"0": "no"}, key="k")
    answer(colleague, eva, {"1": "yes"}, key="k")
    assert Judgement.objects.count() == 2


def test_an_answer_to_a_screen_that_has_changed_is_not_saved(curator, colleague):
    ada, eva = people(2)
    versions = [shown(curator, person).version for person in (ada, eva)]
    answer(colleague, ada, {"0": "no"})
    with pytest.raises(Stale):
        answer(curator, ada, {"0": "yes"}, version=versions[0])
    answer(curator, eva, {"1": "yes"}, version=versions[1])


def test_a_colleagues_answer_is_disputed_and_not_overwritten(curator, colleague, adjudicator):
    (ada,) = people(1, "match")
    answer(curator, ada, {"0": "yes"})
    answer(colleague, ada, {"0": "no"})
    assert (state(ada), links(ada), gold(ada)) == ("disputed disagreement", {}, {})
    ruling = answer(adjudicator, ada, {"0": "yes"}, purpose="adjudication")
    assert (state(ada), gold(ada)) == ("done", {"0": ("yes", "adjudicated")})
    undo(adjudicator, ruling.batch)
    assert state(ada) == "disputed disagreement"


def test_a_colleague_may_answer_what_another_could_not_tell(curator, colleague):
    (ada,) = people(1)
    answer(curator, ada, {"0": "unsure"})
    assert next_case(Queue("scopus", "unsure"), curator) is None
    assert next_case(Queue("scopus", "unsure"), colleague) == case(ada)
    answer(colleague, ada, {"0": "yes"})
    assert gold(ada) == {"0": ("yes", "single")}


def test_confirming_a_profile_settles_the_rival_and_undoing_brings_it_back(curator, namesakes):
    ada, eva = namesakes
    saved = answer(curator, ada, {"1": "yes"})
    assert (state(eva), gold(eva)) == ("search taken", {})
    undo(curator, saved.batch)
    assert state(eva) == "open unsure"


def test_a_run_is_overruled_by_anyone_who_insists(curator):
    ada, eva = academic(), academic(field="05/E1")
    published_run((ada, "1", "match"), (eva, "1", "no_match"))
    with pytest.raises(Owned) as conflict:
        answer(curator, eva, {"1": "yes"})
    assert (conflict.value.may_take, conflict.value.owners[0].academic) == (True, ada)
    answer(curator, eva, {"1": "yes"}, insist="take")
    assert (links(ada), links(eva), state(ada)) == ({}, {"1": "verdict"}, "search taken")


def test_taking_a_profile_from_ones_own_answer_is_undone_in_one_step(curator, namesakes):
    ada, eva = namesakes
    answer(curator, ada, {"1": "yes"})
    taken = answer(curator, eva, {"1": "yes"}, insist="take")
    assert (gold(ada), links(eva)) == ({"1": ("no", "single")}, {"1": "verdict"})
    undo(curator, taken.batch)
    assert (links(ada), links(eva)) == ({"1": "verdict"}, {})


@pytest.mark.parametrize(("first", "second"), [("yes", "yes"), ("mixed", "yes"), (some("a", "b"), some("b"))])
def test_a_colleagues_claim_is_referred_to_an_adjudicator(curator, colleague, adjudicator, namesakes, first, second):
    ada, eva = namesakes
    answer(curator, ada, {"1": first})
    with pytest.raises(Owned) as conflict:
        answer(colleague, eva, {"1": second}, insist="take")
    assert not conflict.value.may_take
    answer(colleague, eva, {"1": second}, insist="refer")
    assert [(state(one), links(one), gold(one)) for one in namesakes] == [("disputed clash", {}, {})] * 2
    answer(adjudicator, eva, {"1": second}, purpose="adjudication", insist="take")
    assert links(eva) == {"1": "verdict"}
    assert {how for one in namesakes for _, how in gold(one).values()} == {"adjudicated"}


def test_namesakes_share_a_mixed_profile_by_its_papers(curator, colleague, namesakes):
    ada, eva = namesakes
    answer(curator, ada, {"1": some("b", "a")})
    answer(colleague, eva, {"1": some("c")})
    assert [one.links.get().papers for one in namesakes] == [["a", "b"], ["c"]]


def test_a_bulk_confirmation_leaves_out_conflicts_and_is_undone_whole(curator, namesakes):
    ugo = academic("Ugo")
    wanted = zip((*namesakes, ugo), "112", strict=True)
    batch = judge_many(curator, "scopus", [Reply(one.pk, {profile(id).pk: "yes"}) for one, id in wanted])
    assert [conflict.case.academic for conflict in batch.conflicts] == [namesakes[1]]
    assert (gold(namesakes[0]), gold(ugo)) == ({"1": ("yes", "bulk")}, {"2": ("yes", "bulk")})
    assert len(undo(curator, batch.id)) == 2
    assert links(namesakes[0]) == links(ugo) == {}


def test_a_judgement_outlives_its_curators_account(curator):
    (ada,) = people(1)
    answer(curator, ada, {"0": "yes"})
    curator.delete()
    assert (Judgement.objects.get().curator_name, gold(ada)) == ("curator", {"0": ("yes", "single")})


def test_saving_and_moving_on_takes_as_many_queries_for_eight_candidates_as_for_one(curator):
    ada, eva, ugo = academic(), academic("Eva"), academic("Ugo")
    published_run((ada, "0", "review"), *((eva, id, "review") for id in "12345678"), (ugo, "9", "review"))

    def queries(person, ids):
        reply = Reply(person.pk, {profile(id).pk: "yes" for id in ids})
        with CaptureQueriesContext(connection) as captured:
            judge_many(curator, "scopus", [reply], purpose="review")
            next_case(Queue("scopus"), curator)
        return len([query for query in captured if "SAVEPOINT" not in query["sql"] and "advisory" not in query["sql"]])

    assert queries(ada, "0") == queries(eva, "12345678") <= 55
