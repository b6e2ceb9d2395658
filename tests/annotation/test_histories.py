"""Whatever curators, files, runs and the registry do, in whatever order."""

import random
from collections import Counter
from contextlib import suppress
from itertools import count

from django.db import transaction
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from annotation.agreement import agreement, set_second_share
from annotation.audits import draw_audit
from annotation.gold.releases import About, find_release, freeze
from annotation.judging import last_judgement, undo
from annotation.models import Answer, Case, JudgedPair
from annotation.queue import Queue, next_case
from annotation.verdicts import gold_labels
from matching.errors import Refused
from matching.links import Settled, refresh_links
from matching.models import Academic, Doubt, Link, Verdict
from matching.registry.corrections import merge_academics, split_academic
from tests.annotation.helpers import answer, assert_equals_a_fresh_derivation, shown
from tests.gold.helpers import ADA, UGO, columns, every_export, imported, registered
from tests.invented import profile, published_run
from tests.processes import lead

places = st.integers(0, 2)
author_ids = st.sampled_from("123")
values = st.sampled_from(["yes", "no", "unsure", "mixed", Settled("some", ("a", "b")), Settled("some", ("b",))])
replies = st.dictionaries(author_ids, values, min_size=1)
outcomes = st.dictionaries(st.tuples(places, author_ids), st.sampled_from(["match", "no_match", "review"]), min_size=2)


def said():
    return set(Answer.objects.values_list("judgement", "judgement__curator_key", "profile", "value"))


def verdicts():
    return sorted(Verdict.objects.values_list("academic", "profile", "answer", "papers"))


class Office(RuleBasedStateMachine):
    def __init__(self, users, folder):
        super().__init__()
        self.users, self.folder = users, folder
        self.start = transaction.savepoint()
        self.exports, self.said, self.latest, self.years = {}, set(), None, count(2000)

    def person(self, place):
        present = list(Academic.objects.present().order_by("pk"))
        return present[place % len(present)]

    @initialize(share=st.sampled_from([1, 0]), decided=outcomes, answers=replies)
    def begin(self, share, decided, answers):
        for row in (ADA, ("3", *ADA[1:]), UGO):
            registered(*row)
        set_second_share(share, self.users[2])
        self.run(decided)
        self.judge(0, 0, answers, "refer")
        self.release(extends=False)

    @rule(user=places, place=places, answers=replies, insist=st.sampled_from(["refer", "take", ""]))
    def judge(self, user, place, answers, insist):
        before = said(), verdicts()
        try:
            answer(self.users[user], self.person(place), answers, insist=insist)
        except Refused:
            assert (said(), verdicts()) == before

    @rule(user=places, place=places, answers=replies)
    def judge_and_think_better_of_it(self, user, place, answers):
        before = verdicts()
        with suppress(Refused):
            undo(self.users[user], answer(self.users[user], self.person(place), answers, insist="take").batch)
        assert verdicts() == before

    @rule(user=places, state=st.sampled_from(["second", "audit"]), value=values)
    def review_blind(self, user, state, value):
        if case := next_case(Queue("scopus", state), self.users[user]):
            sheet = shown(self.users[user], case.academic, state)
            answers = {column.profile.author_id: value for column in sheet.columns}
            answer(self.users[user], case.academic, answers, purpose=state, version=sheet.version)

    @rule(value=st.sampled_from(["yes", "no", "mixed"]))
    def adjudicate(self, value):
        if case := Queue("scopus", "disputed").cases().first():
            sheet = shown(self.users[2], case.academic, "adjudication")
            answers = {column.profile.author_id: value for column in sheet.columns if column.reason}
            answer(self.users[2], case.academic, answers, purpose="adjudication", insist="take")
            assert Case.objects.get(pk=case.pk).state != "disputed"

    @rule(user=places)
    def undo(self, user):
        if last := last_judgement(self.users[user]):
            undo(self.users[user], last.batch)

    @rule(person=st.sampled_from([ADA, UGO]), author_id=author_ids, label=st.sampled_from("10"))
    def adopt(self, person, author_id, label):
        name = f"r{len(self.exports)}"
        imported(self.folder, "--adopt", name=name, rows=[(*person, author_id, label)])
        self.frozen(name)

    @rule(decided=outcomes)
    def run(self, decided):
        before = verdicts()
        decided = {(self.person(place), author_id): decision for (place, author_id), decision in decided.items()}
        published_run(*((*pair, decision) for pair, decision in decided.items()))
        assert verdicts() == before

    @rule()
    def audit(self):
        with suppress(Refused):
            draw_audit("scopus", 1, 1, "admin", random.Random(0))

    @rule(place=places, author_id=author_ids)
    def move_a_profile(self, place, author_id):
        doubt, _ = Doubt.objects.get_or_create(academic=self.person(place), profile=profile(author_id), reason="split")
        refresh_links("scopus", [doubt.profile_id], [doubt.academic_id])

    @rule(kept=places, gone=places)
    def merge(self, kept, gone):
        with suppress(Refused):
            merge_academics(self.person(kept), self.person(gone))

    @rule(place=places)
    def split(self, place):
        person = self.person(place)
        leaving = person.positions.create(given=person.given, surname=person.surname, year=next(self.years))
        split_academic(person, [leaving.pk])

    @rule(extends=st.booleans())
    def release(self, extends):
        name = freeze(About(f"r{len(self.exports)}"), self.latest if extends else None).name
        labels = columns(name, "uid", "AUID", "answer")
        assert max(Counter(author_id for _, author_id, value in labels if value == "yes").values(), default=0) <= 1
        assert len(set(columns(name, "id", "AUID"))) == len(labels)
        if not extends:
            assert set(labels) <= set(Verdict.objects.values_list("academic__uid", "profile__author_id", "answer"))
        self.frozen(name)

    def frozen(self, name):
        self.latest, self.exports[name] = find_release(name), every_export(name)

    @invariant()
    def no_judgement_is_lost_or_changed(self):
        before, self.said = self.said, said()
        assert before <= self.said
        standing = Answer.objects.filter(judgement__undone_at=None).values_list("judgement__case", "profile")
        assert set(standing) == set(JudgedPair.objects.values_list("case", "profile"))
        assert agreement().overall.pairs <= len(set(standing))

    @invariant()
    def a_profile_and_each_of_its_papers_has_one_owner(self):
        links = list(Link.objects.all())
        owners = Counter((link.profile_id, paper) for link in links for paper in link.papers or "ab")
        assert max(owners.values(), default=0) <= 1
        confirmed = {(link.academic_id, link.profile_id) for link in links if link.origin == "verdict"}
        assert confirmed >= {label[:2] for label in gold_labels() if label.answer in ("yes", "some")}
        assert not Link.objects.exclude(academic__merged_into=None).exists()

    @invariant()
    def everyone_has_the_case_that_a_fresh_derivation_gives(self):
        assert Case.objects.count() == Academic.objects.present().count()
        assert_equals_a_fresh_derivation()

    def teardown(self):
        try:
            assert {name: every_export(name) for name in self.exports} == self.exports
            if self.latest and self.latest.size:
                lead("export_gold", self.latest.name, "--out", out := self.folder / "out.csv")
                assert lead("import_gold", out, "--name", "again")["sha256"] == self.latest.sha256
        finally:
            transaction.savepoint_rollback(self.start)


def test_any_history_keeps_judgements_owners_cases_and_releases_right(curator, colleague, adjudicator, tmp_path):
    budget = settings(max_examples=6, stateful_step_count=20, suppress_health_check=list(HealthCheck))
    run_state_machine_as_test(lambda: Office([curator, colleague, adjudicator], tmp_path), settings=budget)
