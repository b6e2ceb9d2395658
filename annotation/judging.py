"""Saving and undoing judgements. Each is one transaction, which also changes verdicts, links and cases."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal
from uuid import UUID, uuid4

from django.core.exceptions import PermissionDenied
from django.utils import timezone
from django.utils.translation import gettext as _
from xxhash import xxh3_64_hexdigest

from annotation.agreement import drawn_for_second, second_share
from annotation.cases import cases_for
from annotation.conflicts import CLAIMING, Conflict, Holds, Owned, Owner, Stale, what_is_left
from annotation.models import BLIND, Answer, AuditItem, Case, Judgement, Outcome, Purpose
from annotation.models.judgements import key_of
from annotation.replies import Reply, checked
from annotation.sheets import Sheet, require_role, sheets
from annotation.verdicts import replay, retire_all_but_last, settle, standing_judgements
from lead_site.models import User
from matching.database import chunks, insert_rows
from matching.errors import Refused
from matching.links import Settled, changing_links
from matching.models import Link, Source

__all__ = ["Batch", "Reply", "judge", "judge_many", "last_judgement", "undo"]

Insist = Literal["", "take", "refer"]
KEY_LENGTH = 200


@dataclass
class Batch:
    """Judgements made in one step, which `undo` takes back in one."""

    id: UUID = field(default_factory=uuid4)
    judgements: list[Judgement] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)  # the replies that were left out


def judge(
    curator: User,
    case: Case,
    answers: Mapping[int, str | Settled],
    *,
    outcome: str = "",
    purpose: str = Purpose.REVIEW,
    note: str = "",
    version: str | None = None,
    key: str = "",
    insist: Insist = "",
) -> Judgement:
    """Saves a curator's answers, by profile, or raises a Conflict and saves nothing."""
    reply = Reply(case.academic_id, answers, outcome, note, version)
    batch = judge_many(curator, case.source, [reply], purpose=purpose, key=key, insist=insist)
    if batch.conflicts:
        raise batch.conflicts[0]
    return batch.judgements[0]


def judge_many(
    curator: User | str,
    source: str,
    replies: Sequence[Reply],
    *,
    purpose: str = Purpose.BULK,
    key: str = "",
    insist: Insist = "",
) -> Batch:
    """Saves the replies that meet no conflict, and lists the others. Imported labels have a name for a curator."""
    if source not in Source.values or purpose not in Purpose.values or insist not in ("", "take", "refer"):
        raise Refused(_("The source, the purpose or the way to settle a conflict is unknown."))
    if isinstance(curator, str) != (purpose == Purpose.IMPORTED):
        raise Refused(_("Only labels from a file are recorded as imported."))
    if isinstance(curator, User):
        require_role(curator, purpose)
    if len({reply.academic for reply in replies}) < len(replies):
        raise Refused(_("An academic is answered for twice."))
    if len(key) > KEY_LENGTH or not key.isprintable():
        raise Refused(_("The idempotency key is too long, or is not plain text."))
    writer = _Writer(curator, source, purpose, insist)
    said = [(reply.academic, sorted(reply.answers.items()), reply.outcome, reply.note) for reply in replies]
    digest = xxh3_64_hexdigest(json.dumps([source, said]).encode())
    with changing_links():
        if key and (first := Judgement.objects.filter(curator_key=writer.key, key=key).exclude(key="").first()):
            if first.digest != digest:
                raise Stale(first.case)
            return Batch(first.batch, list(Judgement.objects.filter(batch=first.batch).order_by("pk")))
        for chunk in chunks(replies, 500):
            writer.take(chunk)
        if writer.batch.judgements:
            writer.batch.judgements[0].key, writer.batch.judgements[0].digest = key, digest
            writer.save()
    return writer.batch


class _Writer:
    """Turns replies into judgements, under the lock on links."""

    def __init__(self, curator: User | str, source: str, purpose: str, insist: Insist) -> None:
        self.user = curator if isinstance(curator, User) else None
        self.key = key_of(curator)
        self.name = self.user.get_full_name() or self.user.username if self.user else str(curator)
        self.source, self.purpose, self.insist = source, purpose, insist
        self.share = second_share() if purpose in (Purpose.REVIEW, Purpose.BULK) else 0
        self.batch = Batch()
        self.answers: list[Mapping[int, Settled]] = []
        self.losers: dict[int, dict[int, Settled]] = defaultdict(dict)
        self.confirmed: list[Owner] = []

    def take(self, replies: Sequence[Reply]) -> None:
        cases = cases_for(self.source, (reply.academic for reply in replies))
        if len(cases) < len(replies):
            raise Refused(_("This academic has been merged into another, or does not exist."))
        ordered = [cases[reply.academic] for reply in replies]
        shown = sheets(ordered, self.purpose, {cases[reply.academic].pk: set(reply.answers) for reply in replies})
        # A conflict would tell a blind curator what others think, and a file cannot answer one: both are referred.
        asks = self.purpose not in (*BLIND, Purpose.IMPORTED)
        settled = [checked(reply, sheet) for reply, sheet in zip(replies, shown, strict=True)]
        claimed = {pk for _outcome, answers in settled for pk, answer in answers.items() if answer.answer in CLAIMING}
        holds = Holds(claimed if asks else ())
        for owner in self.confirmed:
            holds.add(owner)
        for reply, sheet, (outcome, answers) in zip(replies, shown, settled, strict=True):
            try:
                if sheet.blind:
                    self._check_blind(reply, sheet)
                elif asks:
                    self._check_open(reply, sheet, answers, holds)
            except Conflict as conflict:
                self.batch.conflicts.append(conflict)
            else:
                self._add(sheet, self.purpose, outcome, answers, reply.note)

    def _check_blind(self, reply: Reply, sheet: Sheet) -> None:
        """An answer from a blind sheet is kept even if the case has left its queue since it was shown."""
        case = sheet.case
        if reply.version not in (None, sheet.version):
            raise Stale(case)
        if self.purpose == Purpose.AUDIT:
            items = case.audit_items.all() if reply.version else case.audit_items.filter(audit__closed_at=None)
            if not items.filter(profile__in=reply.answers).exists():
                raise Refused(_("None of these profiles is being audited."))
        elif not self.user or case.judgements.involving(self.user).exists():
            raise Refused(_("A second review needs a curator who has not judged the case."))
        elif not (case.judgements.filter(wants_second=True) if reply.version else case.judgements).exists():
            raise Refused(_("A second review needs a first."))

    def _check_open(self, reply: Reply, sheet: Sheet, answers: Mapping[int, Settled], holds: Holds) -> None:
        case = sheet.case
        # An answer that stands already takes nothing from anyone, unless an adjudicator is settling the clash.
        standing = {c.profile.pk: Settled(c.pair.answer, tuple(c.pair.papers)) for c in sheet.columns if c.pair}
        adjudicating = self.purpose == Purpose.ADJUDICATION
        new = {pk: answer for pk, answer in answers.items() if adjudicating or answer != standing.get(pk)}
        owners = list(holds.against(case.academic_id, new))
        judged = [owner for owner in owners if owner.origin == Link.Origin.VERDICT]
        may_take = self._may_take(judged)
        if owners and not (self.insist == "refer" or (self.insist == "take" and may_take)):
            raise Owned(case, owners, may_take)
        if reply.version not in (None, sheet.version):
            raise Stale(case)
        left_out = [answer.answer for pk, answer in standing.items() if pk not in answers]
        if reply.outcome == Outcome.ABSENT and set(left_out) & set(CLAIMING):
            raise Refused(_("A profile has been confirmed for this academic: reject it too, or give another outcome."))
        if self.insist == "take":
            for owner in judged:
                self.losers[owner.academic.pk][owner.profile.pk] = what_is_left(owner, answers[owner.profile.pk])
        for column in sheet.columns:
            if (answer := answers.get(column.profile.pk)) and answer.answer in CLAIMING:
                self.confirmed.append(Owner(case.academic, column.profile, Link.Origin.VERDICT, answer))
                holds.add(self.confirmed[-1])

    def _may_take(self, judged: list[Owner]) -> bool:
        """Any curator overrules a run, the registry or themselves; a colleague is overruled by an adjudicator."""
        if not judged or (self.user and self.user.is_adjudicator):
            return True
        cases = cases_for(self.source, (owner.academic.pk for owner in judged))
        histories, answers = standing_judgements(case.pk for case in cases.values())
        return all(
            vote.judgement.curator_key == self.key
            for owner in judged
            for vote in replay(histories[cases[owner.academic.pk].pk], answers)[0].get(owner.profile.pk, ())
        )

    def _add(self, sheet: Sheet, purpose: str, outcome: str, answers: Mapping[int, Settled], note: str) -> None:
        case, imported = sheet.case, purpose == Purpose.IMPORTED
        judgement = Judgement(
            case=case,
            curator=self.user,
            curator_key=self.key,
            curator_name=self.name,
            purpose=purpose,
            outcome=outcome,
            note=note.strip(),
            evidence={} if imported else sheet.copy(answers),
            machine_in_view=None if imported else not sheet.blind,
            searched=outcome == Outcome.ABSENT or (purpose == Purpose.REVIEW and case.state == Case.State.SEARCH),
            wants_second=not case.outcome and drawn_for_second(case, self.share),
            batch=self.batch.id,
        )
        self.batch.judgements.append(judgement)
        self.answers.append(answers)

    def _add_losers(self) -> None:
        """A profile that is taken over leaves a judgement in its former owner's history."""
        if self.losers.keys() & {judgement.case.academic_id for judgement in self.batch.judgements}:
            raise Refused(_("Take over one case's profiles at a time."))
        purpose = Purpose.ADJUDICATION if self.user and self.user.is_adjudicator else Purpose.REVIEW
        note = _("Given to %(academic)s.") % {"academic": self.batch.judgements[0].case.academic}
        for sheet in sheets(list(cases_for(self.source, self.losers).values()), purpose, {}):
            academic = sheet.case.academic_id
            self._add(sheet, purpose, *checked(Reply(academic, self.losers[academic]), sheet), note)

    def save(self) -> None:
        if self.losers:
            self._add_losers()
        judgements, now = self.batch.judgements, timezone.now()
        cases = [judgement.case for judgement in judgements]
        for chunk in chunks(cases):
            Judgement.objects.live().filter(case__in=chunk, curator_key=self.key).update(retired_at=now)
            if self.user:
                Case.objects.filter(pk__in=[case.pk for case in chunk], claimed_by=self.user).update(claimed_by=None)
        Judgement.objects.bulk_create(judgements, batch_size=500)
        rows = [
            (judgement.pk, profile, str(answer.answer), json.dumps(answer.papers))
            for judgement, answers in zip(judgements, self.answers, strict=True)
            for profile, answer in answers.items()
        ]
        insert_rows(Answer, ("judgement_id", "profile_id", "value", "papers"), rows)
        if self.user and self.purpose == Purpose.AUDIT:
            for judgement, answers in zip(judgements, self.answers, strict=True):
                unseen = AuditItem.objects.waiting().unseen_by(self.user)
                unseen.filter(case=judgement.case, profile__in=answers).update(judgement=judgement)
        settle(self.source, cases)


def last_judgement(curator: User) -> Judgement | None:
    """What this curator's next undo takes back. Of a batch, its first judgement."""
    standing = Judgement.objects.standing()
    last = standing.filter(curator=curator).order_by("-made_at", "-pk").values_list("batch", flat=True).first()
    if last is None:
        return None
    return standing.filter(batch=last).defer("evidence").select_related("case__academic").earliest("pk")


def undo(user: User, batch: UUID) -> list[Judgement]:
    """Takes back a batch, the user's own unless they adjudicate. It stays in the history; a repeat changes nothing."""
    require_role(user, Purpose.REVIEW)
    with changing_links():
        rows = Judgement.objects.filter(batch=batch)
        judgements = list(rows.select_related("case__academic").defer("evidence").order_by("pk"))
        if not judgements:
            raise Refused(_("There is nothing to undo."))
        if judgements[0].curator_id != user.pk and not user.is_adjudicator:
            raise PermissionDenied
        now = timezone.now()
        if rows.standing().update(undone_at=now, undone_by=user.get_full_name() or user.username):
            cases = _distinct(judgement.case for judgement in judgements)
            AuditItem.objects.filter(judgement__batch=batch).update(judgement=None)
            retire_all_but_last([case.pk for case in cases], now)
            settle(cases[0].source, cases)
    return judgements


def _distinct(cases: Iterable[Case]) -> list[Case]:
    return list({case.pk: case for case in cases}.values())
