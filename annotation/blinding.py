"""Which cases a curator must not see answered. It holds from when a blind review is owed, not from when it is begun."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.models import AuditItem, Case, JudgedPair, Judgement, Purpose
from lead_site.models import User
from matching.models import Profile, Source


def may_audit(user: User) -> Q:
    audited = Q(pk__in=AuditItem.objects.waiting().unseen_by(user).values("case"))
    # A dispute is not kept from those who must settle it.
    return audited & ~Q(state=Case.State.DISPUTED) if user.is_adjudicator else audited


def may_second(user: User) -> Q:
    involved = Judgement.objects.involving(user).filter(case=OuterRef("pk"))
    return Q(~Exists(involved), source__in=Source.values, state=Case.State.SECOND)


def hidden_from(user: User) -> QuerySet[Case]:
    """No page may show this user the state, links, decisions or judgements of these cases."""
    return Case.objects.filter(may_audit(user) | may_second(user)) if user.is_curator else Case.objects.none()


def hidden_profiles(hidden: QuerySet[Case]) -> QuerySet[Profile]:
    """Those about which a release's label could answer one of these cases."""
    judged, audited = (
        table.filter(case__in=hidden).values("profile") for table in (JudgedPair.objects, AuditItem.objects)
    )
    return Profile.objects.filter(Q(pk__in=judged) | Q(pk__in=audited))


def blind_purpose(user: User, case: Case) -> str:
    """The blind review for which the case is hidden from this user, if it is."""
    if case.state != Case.State.SECOND and not AuditItem.objects.waiting().filter(case=case).exists():
        return ""  # as for most cases, at a fraction of the cost of the query below
    audited = hidden_from(user).filter(pk=case.pk).annotate(audited=may_audit(user)).values_list("audited", flat=True)
    return next((Purpose.AUDIT.value if found else Purpose.SECOND.value for found in audited), "")
