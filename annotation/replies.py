"""A curator's answer to a case, as it arrives, and the checks that make it one that can be stored."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from django.utils.translation import gettext as _

from annotation.models import Answer, Outcome
from annotation.sheets import Sheet
from matching.errors import Refused
from matching.links import Settled

Value = Answer.Value
NOTE_LENGTH = 5000
UNSTORABLE = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True)
class Reply:
    academic: int
    answers: Mapping[int, str | Settled]  # by profile; one that is left out is not judged
    outcome: str = ""  # default: what the answers come to
    note: str = ""
    version: str | None = None  # of the sheet that was shown; None where none was


def checked(reply: Reply, sheet: Sheet) -> tuple[str, dict[int, Settled]]:
    """The outcome and the answers to store."""
    if len(reply.note) > NOTE_LENGTH or UNSTORABLE.search(reply.note):
        raise Refused(_("A note is plain text of at most %(length)d characters.") % {"length": NOTE_LENGTH})
    if reply.answers.keys() - {column.profile.pk for column in sheet.columns}:
        raise Refused(_("A profile does not exist in this case's source."))
    answers = {profile: _answer(given) for profile, given in reply.answers.items()}
    if reply.outcome == Outcome.CANNOT_TELL:
        # Whatever was ticked, nothing new is said. An answer that stands and is not in question may be left so.
        standing = {c.profile.pk: c.pair.answer for c in sheet.columns if c.pair and c.pair.answer and not c.reason}
        return reply.outcome, {profile: Settled(Value.UNSURE.value) for profile in answers if not standing.get(profile)}
    implied = _implied({answer.answer for answer in answers.values()})
    if not answers and not reply.outcome:
        raise Refused(_("Answer for a profile, or give an outcome."))
    if reply.outcome not in ("", *Outcome.values):
        raise Refused(_("The outcome is unknown."))
    allowed = {Outcome.NONE: {Outcome.ABSENT}, Outcome.FOUND: {Outcome.MIXED}}.get(implied, set()) | {"", implied}
    if reply.outcome not in allowed:
        raise Refused(_("The outcome contradicts the answers about the profiles."))
    return reply.outcome or implied.value, answers


def _answer(given: str | Settled) -> Settled:
    value, papers = (given, ()) if isinstance(given, str) else given
    if value not in Value.values:
        raise Refused(_("An answer is one of yes, no, unsure, mixed and some."))
    if bool(papers) != (value == Value.SOME):
        raise Refused(_("Papers are chosen with the answer “some of its papers”, which needs at least one."))
    if not all(paper and paper.isprintable() for paper in papers):
        raise Refused(_("A paper's id is empty, or is not plain text."))
    return Settled(str(value), tuple(sorted(set(papers))))


def _implied(values: set[str]) -> Outcome:
    if values & {Value.YES, Value.SOME}:
        return Outcome.FOUND
    if Value.MIXED in values:
        return Outcome.MIXED
    return Outcome.CANNOT_TELL if Value.UNSURE in values else Outcome.NONE
