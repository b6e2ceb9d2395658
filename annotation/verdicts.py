"""Verdicts are derived by replaying a case's judgements, so an undo needs no memory of its own."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from django.db import connection
from django.db.models import Exists, OuterRef

from annotation.models import BLIND, Answer, Case, JudgedPair, Judgement, Outcome, Purpose
from matching.database import chunks, insert_rows, update_rows
from matching.links import Settled, set_verdicts
from matching.models import Doubt, Verdict

Value, Status, How = Answer.Value, JudgedPair.Status, JudgedPair.How


class SettledPair(NamedTuple):
    """A pair of the gold standard, with its provenance."""

    academic: int
    profile: int
    source: str
    author_id: str
    answer: str
    papers: list[str]
    curators: list[list[str]]  # pairs of key and name
    decided_at: datetime
    how: str
    machine_in_view: bool | None


class Vote(NamedTuple):
    """One curator's present answer about a pair."""

    judgement: Judgement
    answer: Settled
    machine_in_view: bool | None


def gold_labels() -> Iterator[SettledPair]:
    """The settled pairs, each academic's together. Disputed, unsure and clashing pairs are not among them."""
    clashes = Doubt.objects.filter(
        academic=OuterRef("case__academic"), profile=OuterRef("profile"), reason=Doubt.Reason.CLASH
    )
    pairs = JudgedPair.objects.filter(~Exists(clashes), status=Status.SETTLED)
    columns = ("case__academic", "profile", "case__source", "profile__author_id", *SettledPair._fields[4:])
    return map(SettledPair._make, pairs.order_by("case__academic", "profile").values_list(*columns).iterator(5000))


def settle(source: str, cases: Collection[Case]) -> None:
    """Derives these cases' verdicts from their judgements and hands them over. The caller holds `changing_links`."""
    verdicts: dict[int, dict[int, Settled]] = {}
    for chunk in chunks(cases):
        histories, answers = standing_judgements(case.pk for case in chunk)
        pairs, summaries = [], []
        for case in chunk:
            history = histories[case.pk]
            votes, answered_at = replay(history, answers)
            verdicts[case.academic_id] = {}
            for profile, cast in votes.items():
                status = _status(cast, history, profile, answers)
                answer = cast[0].answer if status == Status.SETTLED else Settled("")
                verdicts[case.academic_id][profile] = answer if answer.answer else Settled(Verdict.Answer.WITHHELD)
                at = connection.ops.adapt_datetimefield_value(answered_at[profile])
                row = case.pk, profile, status.value, answer.answer, json.dumps(answer.papers), at
                pairs.append((*row, *_provenance(cast)))
            summaries.append((*_summary(history), case.revision + 1, case.pk))
        JudgedPair.objects.filter(case__in=chunk).delete()
        columns = ("case_id", "profile_id", "status", "answer", "papers", "answered_at")
        insert_rows(JudgedPair, (*columns, "how", "curators", "machine_in_view", "decided_at"), pairs)
        update_rows(Case, ("outcome", "searched", "awaits_second", "revision"), summaries)
    set_verdicts(source, verdicts)


Answers = dict[int, dict[int, Settled]]  # judgement → profile → answer


def standing_judgements(cases: Iterable[int]) -> tuple[dict[int, list[Judgement]], Answers]:
    """Each case's judgements that are not undone, oldest first, and their answers."""
    pks = list(cases)
    histories: dict[int, list[Judgement]] = defaultdict(list)
    answers: Answers = defaultdict(dict)
    for judgement in (
        Judgement.objects.standing().filter(case__in=pks).defer("evidence", "note", "batch").order_by("pk")
    ):
        histories[judgement.case_id].append(judgement)
    rows = Answer.objects.filter(judgement__case__in=pks).values_list("judgement", "profile", "value", "papers")
    for pk, profile, value, papers in rows:
        answers[pk][profile] = Settled(value, tuple(papers))
    return histories, answers


def replay(history: Sequence[Judgement], answers: Answers) -> tuple[dict[int, list[Vote]], dict[int, datetime]]:
    """For each profile, the answers that nothing has replaced, and when it was last answered."""
    votes: dict[int, list[Vote]] = {}
    answered_at = {}
    for judgement in history:
        for profile, answer in answers[judgement.pk].items():
            if judgement.purpose not in BLIND or profile not in answered_at:  # A blind curator was shown no doubt.
                answered_at[profile] = judgement.made_at
            earlier = votes.get(profile, [])
            own = [vote for vote in earlier if vote.judgement.curator_key == judgement.curator_key]
            # A curator who has once seen the machine's answer cannot unsee it.
            in_view = any(vote.machine_in_view for vote in own) or judgement.machine_in_view
            repeated = next((vote for vote in own if _repeats(judgement, answer, vote)), None)
            kept = [vote for vote in earlier if vote is repeated or not _replaces(judgement, vote)]
            votes[profile] = kept if repeated else [*kept, Vote(judgement, answer, in_view)]
    return votes, answered_at


def _repeats(judgement: Judgement, answer: Settled, own: Vote) -> bool:
    """Saying the same again keeps the first answer's provenance, unless the new one carries more weight."""
    weightier = judgement.purpose == Purpose.ADJUDICATION or own.judgement.purpose == Purpose.BULK
    return answer == own.answer and not weightier and not own.judgement.divided_at


def _replaces(later: Judgement, vote: Vote) -> bool:
    earlier = vote.judgement
    if earlier.divided_at:
        return True
    # Answers about two academics who were merged afterwards are not each other's corrections.
    if earlier.merged_at != later.merged_at and not (earlier.merged_at and earlier.merged_at <= later.made_at):
        return False
    if later.curator_key == earlier.curator_key or later.purpose == Purpose.ADJUDICATION:
        return True
    return vote.answer.answer == Value.UNSURE and later.purpose == Purpose.REVIEW


def _status(votes: list[Vote], history: Sequence[Judgement], profile: int, answers: Answers) -> JudgedPair.Status:
    if any(vote.judgement.divided_at for vote in votes):
        return Status.DIVIDED
    if len({vote.answer for vote in votes}) > 1:
        return Status.DISPUTED
    answer, first = votes[0].answer.answer, votes[0].judgement
    if answer == Value.UNSURE:
        return Status.UNSURE
    if answer != Value.NO and first.purpose == Purpose.SECOND and len(votes) == 1:
        # "Not in the source" also speaks of the profile that only the second curator found.
        before = [judgement for judgement in history if judgement.pk < first.pk and not judgement.divided_at]
        if before and before[-1].outcome == Outcome.ABSENT and profile not in answers[before[-1].pk]:
            return Status.DISPUTED
    return Status.SETTLED


def _provenance(votes: list[Vote]) -> tuple[str, str, bool | None, str | None]:
    """Only a blind answer makes an agreement: one given in sight of a colleague's adds nothing to it."""
    first, *later = votes
    blind = [
        vote
        for vote in later
        if vote.judgement.purpose in BLIND and vote.judgement.curator_key != first.judgement.curator_key
    ]
    if adjudicated := [vote for vote in votes if vote.judgement.purpose == Purpose.ADJUDICATION]:
        how, deciding = How.ADJUDICATED, adjudicated[-1:]
    elif blind:
        how, deciding = How.AGREED, [first, *blind]
    elif single := [vote for vote in votes if vote.judgement.purpose not in (Purpose.BULK, Purpose.IMPORTED)]:
        how, deciding = How.SINGLE, single[:1]
    else:
        how, deciding = How(first.judgement.purpose), [first]
    curators = [(vote.judgement.curator_key, vote.judgement.curator_name) for vote in deciding]
    views = {vote.machine_in_view for vote in deciding}
    in_view = True if True in views else None if None in views else False
    decided_at = connection.ops.adapt_datetimefield_value(deciding[-1].judgement.made_at)
    return how.value, json.dumps(curators), in_view, decided_at


def _summary(history: Sequence[Judgement]) -> tuple[str, bool, bool]:
    """The last outcome; whether anyone has searched; whether a second review is still owed."""
    history = [judgement for judgement in history if not judgement.divided_at]
    owed_to = ""
    for judgement in history:
        if judgement.purpose == Purpose.ADJUDICATION or (
            judgement.purpose in BLIND and judgement.curator_key != owed_to
        ):
            owed_to = ""
        elif judgement.wants_second:
            owed_to = judgement.curator_key
    return history[-1].outcome if history else "", any(judgement.searched for judgement in history), bool(owed_to)


def retire_all_but_last(cases: Collection[int], now: datetime) -> None:
    """Leaves each curator's last standing judgement of a case live, and no other."""
    for chunk in chunks(cases):
        rows = Judgement.objects.standing().filter(case__in=chunk).order_by("pk")
        last = {(case, key): pk for case, key, pk in rows.values_list("case", "curator_key", "pk")}
        rows.filter(retired_at=None).exclude(pk__in=last.values()).update(retired_at=now)
        Judgement.objects.filter(pk__in=last.values()).exclude(retired_at=None).update(retired_at=None)
