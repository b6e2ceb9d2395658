"""When an answer cannot be taken as it stands."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from django.utils.translation import gettext as _

from annotation.models import Answer, Case
from matching.database import chunks
from matching.errors import Refused
from matching.links import Settled
from matching.models import Academic, Link, Profile, Verdict

Value = Answer.Value
CLAIMING = (Value.YES, Value.MIXED, Value.SOME)


@dataclass(frozen=True)
class Owner:
    """Another academic's hold on a profile."""

    academic: Academic
    profile: Profile
    origin: str  # a Link.Origin
    answer: Settled


class Conflict(Refused):
    """Nothing was saved. Show the curator the case as it is now, with their answer still in place."""

    case: Case


class Stale(Conflict):
    def __init__(self, case: Case) -> None:
        super().__init__(_("This case has changed since it was shown. Check it again before saving."))
        self.case = case


class Owned(Conflict):
    """Send the answer again with `insist="take"` where `may_take`, or else with `insist="refer"`."""

    def __init__(self, case: Case, owners: list[Owner], may_take: bool) -> None:
        names = {"profile": owners[0].profile, "academic": owners[0].academic}
        super().__init__(_("Profile %(profile)s is already linked to %(academic)s.") % names)
        self.case, self.owners, self.may_take = case, owners, may_take


class Holds:
    """Who has, or is said to have, each of some profiles."""

    def __init__(self, profiles: Collection[int]) -> None:
        self._holds: dict[int, list[Owner]] = {}
        for chunk in chunks(profiles):
            claims = Verdict.objects.filter(profile__in=chunk, answer__in=CLAIMING)
            for verdict in claims.select_related("academic", "profile"):
                answer = Settled(verdict.answer, tuple(verdict.papers))
                self.add(Owner(verdict.academic, verdict.profile, Link.Origin.VERDICT, answer))
            for link in Link.objects.filter(profile__in=chunk).select_related("academic", "profile"):
                if link.origin != Link.Origin.VERDICT:
                    self.add(Owner(link.academic, link.profile, link.origin, Settled(Value.YES)))

    def add(self, owner: Owner) -> None:
        self._holds.setdefault(owner.profile.pk, []).append(owner)

    def against(self, academic: int, answers: Mapping[int, Settled]) -> Iterator[Owner]:
        for profile, answer in answers.items():
            for owner in self._holds.get(profile, ()):
                if owner.academic.pk != academic and _excludes(answer, owner.answer):
                    yield owner


def _excludes(one: Settled, other: Settled) -> bool:
    whole = Value.YES in (one.answer, other.answer)
    return one.answer in CLAIMING and (whole or not set(one.papers).isdisjoint(other.papers))


def what_is_left(owner: Owner, taken: Settled) -> Settled:
    """The former owner's answer, once another academic has taken the profile or part of it."""
    if taken.answer == Value.YES:
        return Settled(Value.NO)
    if owner.answer.answer == Value.YES:
        return Settled(Value.MIXED)
    papers = tuple(paper for paper in owner.answer.papers if paper not in taken.papers)
    return Settled(Value.SOME, papers) if papers else Settled(Value.NO)
