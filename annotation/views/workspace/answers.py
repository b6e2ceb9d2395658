"""The answer form, read and filled in. Papers travel as their keys, since a group's are known without reading it."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec
from django.core.exceptions import BadRequest
from django.http import QueryDict

from annotation.dossier.reading import signed_papers
from annotation.models import Answer, Case, JudgedPair, Judgement, Outcome
from annotation.sheets import Column
from annotation.views.parameters import numbers, text
from matching.links import Settled
from matching.models import Profile
from matching.sources.paper import paper_key

Value = Answer.Value


class Tick(NamedTuple):
    """How a profile's boxes are drawn."""

    answer: str
    keys: list[str]


def read_answers(form: QueryDict, case: Case) -> tuple[str, dict[int, Settled]]:
    """The outcome, if a button gave one, and what was said of each profile. Unticked is no."""
    outcome = text(form, "outcome")
    if not (outcome or "insist" in form):
        raise BadRequest("no outcome")  # Taken as “save”, a lost “cannot tell” would be stored as no.
    profiles = numbers(form, "profile")
    if outcome in (Outcome.NONE, Outcome.ABSENT):
        return outcome, dict.fromkeys(profiles, Settled(Value.NO.value))
    answers = {}
    for profile in profiles:
        if keys := text(form, f"papers-{profile}"):
            answers[profile] = Settled(Value.SOME.value, _paper_ids(case, profile, keys))
        else:
            answers[profile] = Settled(text(form, f"answer-{profile}") or Value.NO.value)
    return "" if outcome == "chosen" else outcome, answers


def _paper_ids(case: Case, profile: int, listed: str) -> tuple[str, ...]:
    try:
        keys = {key for key in msgspec.json.decode(listed, type=list[int], strict=False) if 0 <= key < 1 << 63}
    except msgspec.DecodeError as error:
        raise BadRequest("papers are not a list of keys") from error
    author_id = Profile.objects.filter(pk=profile).values_list("author_id", flat=True).first() or ""
    stored = [paper.id for _, paper, _ in signed_papers(keys, author_id)]
    # Imported labels may name papers that are not stored.
    earlier = JudgedPair.objects.filter(case=case, profile=profile).values_list("papers", flat=True).first() or ()
    return (*stored, *(paper for paper in earlier if paper_key(case.source, paper) in keys))


def answers_of(judgement: Judgement) -> dict[int, Settled]:
    return {answer.profile_id: Settled(answer.value, tuple(answer.papers)) for answer in judgement.answers.all()}


def ticks(columns: Iterable[Column], given: dict[int, Settled]) -> list[Tick]:
    return [
        Tick(answer, [str(paper_key(column.profile.source, paper)) for paper in papers])
        for column in columns
        for answer, papers in [given.get(column.profile.pk) or _standing(column)]
    ]


def _standing(column: Column) -> Settled:
    """What holds now, so that saving changes only what the curator has touched."""
    if column.link:
        return Settled(Value.YES if column.link.whole else Value.SOME, tuple(column.link.papers))
    if column.pair and column.pair.status == JudgedPair.Status.UNSURE:
        return Settled(Value.UNSURE)
    if column.pair and column.pair.answer and not column.reason:
        return Settled(column.pair.answer, tuple(column.pair.papers))
    return Settled(Value.NO)
