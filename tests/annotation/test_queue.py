from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

from django.db import connection
from django.utils import timezone

from annotation.conflicts import Owned
from annotation.judging import judge
from annotation.likely import likely_matches
from annotation.models import Case, Judgement
from annotation.pace import pace
from annotation.queue import Queue, claim, counts, next_case, skip, skipped, unskip
from annotation.sheets import show
from lead_site.models import Role, User
from matching.models import Link
from tests.annotation.helpers import answer, assert_equals_a_fresh_derivation, case, people
from tests.invented import academic, profile, published_run

OPEN = Queue("scopus")


def test_queues_filter_and_put_the_likeliest_first(db):
    ada, eva, ugo = academic(), academic(field="05/E1"), academic(university="bari")
    nobody = academic()
    published_run(
        (ada, "1", "review", {"probability": 0.3}),
        (eva, "2", "review", {"probability": 0.9, "reason": "mixed"}),
        (ugo, "3", "review"),
    )

    def listed(**filters):
        return [one.academic for one in Queue("scopus", **filters).cases()]

    assert listed() == [eva, ugo, ada]
    assert (listed(area="05"), listed(university="bari"), listed(reason="unsure")) == ([eva], [ugo], [ugo, ada])
    assert listed(state="search") == [nobody]
    tally = counts(Queue("scopus", university="bologna"))
    assert (+tally.states, tally.reasons["open"]) == ({"open": 2, "search": 1}, {"unsure": 1, "mixed": 1})


def test_a_claim_keeps_colleagues_off_until_it_expires(curator, colleague):
    ada, eva = people(2)
    assert [next_case(OPEN, user).academic for user in (curator, colleague, curator)] == [ada, eva, ada]
    assert not claim(case(ada), colleague)
    Case.objects.filter(academic=ada).update(claimed_until=timezone.now() - timedelta(seconds=1))
    assert claim(case(ada), colleague)
    assert next_case(OPEN, curator).academic == eva


def test_a_skipped_case_is_left_to_colleagues(curator, colleague):
    (ada,) = people(1)
    skip(next_case(OPEN, curator), curator)
    assert (next_case(OPEN, curator), skipped(OPEN, curator)) == (None, 1)
    skip(next_case(OPEN, colleague), colleague)
    unskip(curator)
    assert next_case(OPEN, curator).academic == ada


def test_a_case_that_is_answered_between_the_look_and_the_claim_is_passed_over(curator, colleague):
    ada, eva = people(2)
    waiting = [ada]

    def overtake(execute, sql, *arguments):
        if sql.startswith("UPDATE") and waiting:
            answer(colleague, waiting.pop(), {"0": "yes"})
        return execute(sql, *arguments)

    with connection.execute_wrapper(overtake):
        assert next_case(OPEN, curator).academic == eva


def test_only_uncontested_likely_matches_are_offered_in_bulk(curator, colleague):
    best, good, unlikely, mixed, rival, other, held, linked = (academic() for _ in range(8))
    published_run(
        (good, "1", "review"),
        (best, "2", "review", {"probability": 0.9}),
        (unlikely, "3", "review", {"predicted": False}),
        (mixed, "4", "review", {"reason": "mixed"}),
        (rival, "5", "review"),
        (other, "5", "review"),
        (held, "6", "review"),
        (linked, "7", "match"),
    )
    claim(case(held), colleague)
    assert [one.sheet.case.academic for one in likely_matches(OPEN, curator)] == [best, good]
    assert [one.column.profile for one in likely_matches(Queue("scopus", "linked"), curator)] == [profile("7")]


def test_the_pace_counts_each_days_answers(curator, colleague):
    for number, person in enumerate(people(3)):
        last = answer(colleague if number else curator, person, {str(number): "yes"})
    Judgement.objects.filter(pk=last.pk).update(made_at=timezone.now() - timedelta(days=3))
    assert (len(pace("scopus").days), sum(pace("scopus").days.values()), pace("scopus").per_day) == (14, 3, 1.5)
    assert pace("openalex").per_day == 0


def at_once(work, count=4):
    """Each thread is a curator with a connection of their own."""
    users = [User.objects.create_user(f"curator{number}", role=Role.CURATOR) for number in range(count)]
    start = Barrier(count)

    def run(number):
        try:
            start.wait()
            return work(users[number], number)
        finally:
            connection.close()

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(run, range(count)))


def test_curators_who_work_at_once_answer_every_case_once(transactional_db):
    people(24)

    def work(user, _number):
        done = []
        while found := next_case(OPEN, user):
            sheet = show(found, user)
            judge(user, found, {sheet.columns[0].profile.pk: "yes"}, version=sheet.version)
            done.append(found.pk)
        return done

    answered = sorted(pk for done in at_once(work) for pk in done)
    assert answered == sorted(Case.objects.values_list("pk", flat=True))
    assert Judgement.objects.count() == Link.objects.count() == 24
    assert_equals_a_fresh_derivation()


def test_of_curators_who_confirm_one_profile_at_once_one_wins_and_the_others_are_told(transactional_db):
    namesakes = [academic() for _ in range(4)]
    published_run(*((one, id, "review") for one in namesakes for id in "123"))

    def work(user, number):
        won = []
        for id in "123":
            try:
                answer(user, namesakes[number], {id: "yes"})
                won.append((namesakes[number].pk, id))
            except Owned as conflict:
                assert conflict.owners[0].academic != namesakes[number]
        return won

    won = sorted(pair for pairs in at_once(work) for pair in pairs)
    assert won == sorted(Link.objects.values_list("academic", "profile__author_id"))
    assert len(won) == Judgement.objects.count() == 3
    assert_equals_a_fresh_derivation()


def test_one_answer_sent_several_times_at_once_is_saved_once(transactional_db, curator):
    (ada,) = people(1)
    assert len(set(at_once(lambda *_: answer(curator, ada, {"0": "yes"}, key="k").pk))) == 1
