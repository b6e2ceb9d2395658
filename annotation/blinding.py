"""Which cases a curator must not see answered. It holds from when a blind review is owed, not from when it is begun."""

from collections.abc import Collection, Iterable

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.models import AuditItem, Case, JudgedPair, Judgement, Purpose
from lead_site.models import User
from matching.models import Candidate, Link, Profile, Source


def may_audit(user: User) -> Q:
    audited = Q(pk__in=AuditItem.objects.waiting().unseen_by(user).values("case"))
    # A dispute is not kept from those who must settle it.
    return audited & ~Q(state=Case.State.DISPUTED) if user.is_adjudicator else audited


def may_second(user: User) -> Q:
    involved = Judgement.objects.involving(user).filter(case=OuterRef("pk"))
    # A clash with another academic may be settled in that one's case, and the second review is then still owed.
    states = [Case.State.SECOND] if user.is_adjudicator else [Case.State.SECOND, Case.State.DISPUTED]
    return Q(~Exists(involved), source__in=Source.values, state__in=states, awaits_second=True)


def hidden_from(user: User) -> QuerySet[Case]:
    """No page may show this user the state, links, decisions or judgements of these cases."""
    return Case.objects.filter(may_audit(user) | may_second(user)) if user.is_curator else Case.objects.none()


def is_hidden(user: User, academic: str = "academic") -> Exists:
    """For rows with this column: the user may yet have to judge that academic blind."""
    return Exists(hidden_from(user).filter(academic=OuterRef(academic)))


def hidden_among(user: User, academics: Collection[int]) -> set[int]:
    hidden = hidden_from(user).filter(academic__in=academics).values_list("academic", flat=True) if academics else ()
    return set(hidden)


def links_on_screen(*, blind: bool) -> QuerySet[Link]:
    """A blind screen has only the registry's, since any other tells what the machine or a colleague made of it."""
    return Link.objects.filter(origin=Link.Origin.REGISTRY) if blind else Link.objects.all()


def links_in_view(user: User, *, blind: bool = False) -> QuerySet[Link]:
    return links_on_screen(blind=blind).filter(~is_hidden(user))


def withhold_namesakes(user: User, candidates: Iterable[Candidate]) -> None:
    """Drops, in memory, the finding that gives a namesake's chance, where that could answer a hidden case."""
    if telling := [one for one in candidates if any(finding["kind"] == "namesake" for finding in one.evidence)]:
        rivals = Candidate.objects.filter(is_hidden(user), profile__in={one.profile_id for one in telling})
        contested = set(rivals.values_list("profile", flat=True))
        for candidate in telling:
            if candidate.profile_id in contested:
                candidate.evidence = [finding for finding in candidate.evidence if finding["kind"] != "namesake"]


def hidden_profiles(hidden: QuerySet[Case]) -> QuerySet[Profile]:
    """Those about which a release's label could answer one of these cases."""
    judged, audited = (
        table.filter(case__in=hidden).values("profile") for table in (JudgedPair.objects, AuditItem.objects)
    )
    return Profile.objects.filter(Q(pk__in=judged) | Q(pk__in=audited))


def blind_purpose(user: User, case: Case) -> str:
    """The blind review for which the case is hidden from this user, if it is."""
    if not case.awaits_second and not AuditItem.objects.waiting().filter(case=case).exists():
        return ""  # as for most cases, at a fraction of the cost of the query below
    audited = hidden_from(user).filter(pk=case.pk).annotate(audited=may_audit(user)).values_list("audited", flat=True)
    return next((Purpose.AUDIT.value if found else Purpose.SECOND.value for found in audited), "")
