"""What a case shows to a curator. A blind sheet holds nothing of the machine's answers or of colleagues'."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import Prefetch
from django.utils.crypto import salted_hmac

from annotation.blinding import blind_purpose, hidden_among, withhold_namesakes
from annotation.cases import Facts
from annotation.models import BLIND, Answer, AuditItem, Case, JudgedPair, Judgement, Purpose
from lead_site.models import Role, User
from matching.models import Candidate, Link, Nomination, Profile, RegistryId, Run

# A blind answer rests on nothing that can go stale, and a case's own version is a hash of its links.
BLIND_VERSION = "blind"


@dataclass
class Column:
    """One profile of a case. On a blind sheet only `profile` is set."""

    profile: Profile
    candidate: Candidate | None = None
    link: Link | None = None  # this academic's
    rivals: list[Link] = field(default_factory=list)  # other academics'
    pair: JudgedPair | None = None  # what people's answers come to
    reason: str = ""  # a Case.Reason, where the profile waits for an answer

    @property
    def reason_label(self) -> str:
        return str(Case.Reason(self.reason).label) if self.reason else ""


@dataclass
class Sheet:
    case: Case
    purpose: str
    version: str  # to be sent back with the answer
    columns: list[Column]
    run: Run | None = None
    history: list[Judgement] = field(default_factory=list)  # newest first, undone ones included

    @property
    def blind(self) -> bool:
        return self.purpose in BLIND

    @property
    def reason(self) -> str:
        return "" if self.blind else self.case.reason

    @property
    def reason_label(self) -> str:
        return str(Case.Reason(self.reason).label) if self.reason else ""

    def copy(self, profiles: Collection[int]) -> dict[str, Any]:
        """What a judgement keeps of it."""
        person = self.case.academic
        header = ("uid", "given", "surname", "role", "university", "department", "field", "discipline")
        return {
            "academic": {name: getattr(person, name) for name in header},
            "run": self.run.pk if self.run else None,
            "reason": self.reason,
            "profiles": [_copy(column) for column in self.columns if column.profile.pk in profiles],
        }


def _copy(column: Column) -> dict[str, Any]:
    shown: dict[str, Any] = {"author_id": column.profile.author_id}
    if column.candidate:
        names = ("probability", "decision", "stage", "reason", "evidence")
        shown |= {name: getattr(column.candidate, name) for name in names}
    if column.link:
        shown["link"] = column.link.origin
    if column.rivals:
        shown["rivals"] = [link.academic.uid for link in column.rivals]
    if column.pair:
        shown["earlier"] = column.pair.answer or column.pair.status
    return shown


def require_role(user: User, purpose: str) -> None:
    if not user.acts_as(Role.ADJUDICATOR if purpose == Purpose.ADJUDICATION else Role.CURATOR):
        raise PermissionDenied


def show(case: Case, user: User, purpose: str = "", extra: Iterable[int] = ()) -> Sheet:
    """`extra` are profiles that the curator has found. A case that is hidden from them is blind, whatever is asked."""
    usual = Purpose.ADJUDICATION if case.state == Case.State.DISPUTED and user.is_adjudicator else Purpose.REVIEW
    (sheet,) = sheets([case], blind_purpose(user, case) or purpose or usual, {case.pk: set(extra)})
    if not sheet.blind:
        answers = Prefetch("answers", Answer.objects.select_related("profile").order_by("pk"))
        sheet.history = list(case.judgements.order_by("-pk").prefetch_related(answers))
        hidden = hidden_among(user, {link.academic_id for column in sheet.columns for link in column.rivals})
        for column in sheet.columns:
            column.rivals = [link for link in column.rivals if link.academic_id not in hidden]
        withhold_namesakes(user, (column.candidate for column in sheet.columns if column.candidate))
    return sheet


def version_of(case: Case, run: Run | None) -> str:
    return f"{case.stamp:x}-{run.pk if run else 0}"


def sheets(cases: Sequence[Case], purpose: str, extra: dict[int, set[int]]) -> list[Sheet]:
    """For cases of one source, in a fixed number of queries, and without their history."""
    source, academics = cases[0].source, [case.academic_id for case in cases]
    facts = Facts(source, academics)
    wanted = _profiles_shown(cases, facts, extra)
    found = Profile.objects.filter(pk__in=set().union(*wanted.values()))
    profiles = {profile.pk: profile for profile in found if profile.source == source}
    made = [
        Sheet(case, purpose, version_of(case, facts.run), [Column(profiles[pk]) for pk in profiles.keys() & pks])
        for case in cases
        for pks in [wanted[case.academic_id]]
    ]
    if purpose in BLIND:
        for sheet in made:
            sheet.version = BLIND_VERSION
            sheet.columns.sort(key=lambda c: salted_hmac("order", f"{sheet.case.pk} {c.profile.pk}").digest())
        return made

    rows = Candidate.objects.filter(run=facts.run, academic__in=academics) if facts.run else ()
    candidates = {(row.academic_id, row.profile_id): row for row in rows}
    pairs = {(pair.case_id, pair.profile_id): pair for pair in JudgedPair.objects.filter(case__in=cases)}
    links = defaultdict(list)
    for link in Link.objects.filter(profile__in=profiles).select_related("academic"):
        links[link.profile_id].append(link)
    for sheet in made:
        sheet.run, academic = facts.run, sheet.case.academic_id
        asked = {pk: reason for pk, (reason, _) in facts.questions(academic, sheet.case.outcome).items()}
        asked |= facts.disputes(academic)
        for column in sheet.columns:
            pk = column.profile.pk
            column.candidate, column.pair = candidates.get((academic, pk)), pairs.get((sheet.case.pk, pk))
            column.link = next((link for link in links[pk] if link.academic_id == academic), None)
            column.rivals = [link for link in links[pk] if link.academic_id != academic]
            column.reason = asked.get(pk, "")
        sheet.columns.sort(key=lambda column: _rank(column, extra.get(sheet.case.pk, ())))
    return made


def _rank(column: Column, found: Collection[int]) -> tuple[bool, bool, bool, float, str]:
    probability = column.candidate.probability if column.candidate else 0
    return column.profile.pk not in found, not column.reason, not column.link, -probability, column.profile.author_id


def _profiles_shown(cases: Sequence[Case], facts: Facts, extra: dict[int, set[int]]) -> dict[int, set[int]]:
    shown = {}
    for case in cases:
        academic = case.academic_id
        shown[academic] = {
            *(row[0] for row in (*facts.candidates.get(academic, ()), *facts.doubts.get(academic, ()))),
            *facts.links.get(academic, ()),
            *facts.answered.get(academic, ()),
            *extra.get(case.pk, ()),
        }
    given, nominated = (
        table.filter(academic__in=shown).values_list("academic", "profile")
        for table in (RegistryId.objects, Nomination.objects)
    )
    audited = AuditItem.objects.waiting().filter(case__in=cases).values_list("case__academic", "profile")
    for academic, profile in given.union(nominated, audited):
        shown[academic].add(profile)
    return shown
