"""Who gets which case next."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import NamedTuple

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from annotation.blinding import may_audit, may_second
from annotation.models import AuditItem, Case, Judgement, Purpose, Skip
from annotation.models.judgements import key_of
from annotation.sheets import require_role
from lead_site.models import User
from matching.models import Academic

State = Case.State
CLAIM_LASTS = timedelta(minutes=15)
SKIP_LASTS = timedelta(hours=12)
AUDIT = "audit"  # A queue that is no state: an audited case may be in any.
PURPOSES: dict[str, str] = {
    State.SECOND: Purpose.SECOND,
    State.DISPUTED: Purpose.ADJUDICATION,
    AUDIT: Purpose.AUDIT,
}


@dataclass(frozen=True)
class Queue:
    """A source's cases in one state (or AUDIT, or "" for all). Empty filters let everything through."""

    source: str
    state: str = State.OPEN
    university: str = ""
    area: str = ""
    reason: str = ""

    @property
    def purpose(self) -> str:
        return PURPOSES.get(self.state, Purpose.REVIEW)

    def cases(self) -> QuerySet[Case]:
        """Most useful first; the blind queues in an order that says nothing."""
        if self.state == AUDIT:
            # The source is asked of the audit, so that the database goes by its few pairs and not by every case.
            items = AuditItem.objects.waiting().filter(audit__source=self.source)
            turns = items.filter(case=OuterRef("pk")).order_by("pk").values("turn")
            cases = replace(self, source="").narrowed().filter(pk__in=items.values("case"))
            return cases.alias(turn=Subquery(turns[:1])).order_by("turn", "pk")
        cases = self.narrowed()
        if self.state:
            cases = cases.filter(_in_sight(), state=self.state)
        if self.reason:
            cases = cases.filter(reason=self.reason)
        return cases.order_by("-priority", "academic_id")

    def narrowed(self) -> QuerySet[Case]:
        cases = Case.objects.filter(source=self.source) if self.source else Case.objects.all()
        place = {name: value for name, value in (("university", self.university), ("area", self.area)) if value}
        # As a join, this would look up the academic of every case in the queue.
        return cases.filter(academic__in=Academic.objects.filter(**place)) if place else cases

    def open_to(self, curator: User) -> QuerySet[Case]:
        """Without those that a colleague holds, that the curator has skipped, or cannot judge with fresh eyes."""
        skips = Skip.objects.filter(curator=curator, until__gt=timezone.now())
        cases = self.cases().filter(_free_for(curator)).exclude(pk__in=skips.values("case"))
        if self.state == AUDIT:
            return cases.filter(may_audit(curator))
        if self.state == State.SECOND:
            return cases.filter(may_second(curator))
        if self.state == State.UNSURE:
            own = Judgement.objects.standing().filter(case=OuterRef("pk"), curator_key=key_of(curator))
            return cases.filter(~Exists(own))
        return cases


def _in_sight() -> Q:
    """To be listed under its state would give an audited case's answer away."""
    return ~Q(pk__in=AuditItem.objects.waiting().values("case")) | Q(state=State.DISPUTED)


def _free_for(curator: User) -> Q:
    return Q(claimed_by=None) | Q(claimed_by=curator) | Q(claimed_until__lte=timezone.now())


def claim(case: Case, curator: User, purpose: str = Purpose.REVIEW) -> bool:
    """Takes or renews a case for a while, and lets the curator's other go. False if a colleague holds it."""
    require_role(curator, purpose)
    return _claim(case, curator, purpose)


def _claim(case: Case, curator: User, purpose: str, **unchanged: int) -> bool:
    until = timezone.now() + CLAIM_LASTS
    free = Case.objects.filter(_free_for(curator), pk=case.pk, **unchanged)
    if not free.update(claimed_by=curator, claimed_for=purpose, claimed_until=until):
        return False
    case.claimed_by, case.claimed_for, case.claimed_until = curator, purpose, until
    Case.objects.filter(claimed_by=curator).exclude(pk=case.pk).update(claimed_by=None)
    return True


def release_claims(curator: User) -> None:
    Case.objects.filter(claimed_by=curator).update(claimed_by=None)


def next_case(queue: Queue, curator: User) -> Case | None:
    """Claims the case that the curator already holds in this queue, or else the first that is free."""
    require_role(curator, queue.purpose)
    held = list(Case.objects.filter(claimed_by=curator).values_list("pk", flat=True))
    cases = queue.open_to(curator).select_related("academic")
    case = cases.filter(pk__in=held).first() or cases.first()
    # Losing the race for one case means that a colleague holds it or has answered it, so the next look passes over it.
    while case and not _claim(case, curator, queue.purpose, stamp=case.stamp):
        case = queue.open_to(curator).select_related("academic").first()
    return case


def skip(case: Case, curator: User) -> None:
    """Leaves the case to others for the rest of the day. It is no judgement."""
    Skip.objects.update_or_create(case=case, curator=curator, defaults={"until": timezone.now() + SKIP_LASTS})
    Case.objects.filter(pk=case.pk, claimed_by=curator).update(claimed_by=None)


def skipped(queue: Queue, curator: User) -> int:
    skips = Skip.objects.filter(curator=curator, until__gt=timezone.now())
    return queue.cases().filter(pk__in=skips.values("case")).count()


def unskip(curator: User) -> None:
    Skip.objects.filter(curator=curator).delete()


class Counts(NamedTuple):
    states: Counter[str]  # AUDIT included
    reasons: dict[str, Counter[str]]  # by state


def counts(queue: Queue) -> Counts:
    """For the queue's source, university and area, whatever its state and reason."""
    found = Counts(Counter(), {state: Counter() for state in State.values})
    for state, reason, number in (
        queue.narrowed().filter(_in_sight()).values_list("state", "reason").annotate(number=Count("*"))
    ):
        found.states[state] += number
        if reason:
            found.reasons[state][reason] = number
    found.states[AUDIT] = replace(queue, state=AUDIT).cases().count()
    return found
