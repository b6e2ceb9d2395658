"""annotation/blinding.py's rule, as the conditions that lists leave out."""

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.api.errors import Clash
from annotation.blinding import hidden_from, hidden_profiles
from annotation.models import BLIND, Case
from lead_site.models import User


class Veil:
    def __init__(self, user: User | None) -> None:
        self.user = user
        self.cases = hidden_from(user) if user else Case.objects.none()

    def over(self, academic: str = "academic") -> Q:
        """The rows whose academic, in this column, the user may yet have to judge blind."""
        return Q(**{f"{academic}__in": self.cases.values("academic")})

    def over_labels(self) -> Q:
        return Q(author_id__in=hidden_profiles(self.cases).values("author_id"))

    def refuse_while_judging(self) -> None:
        """A file is whole or it is wrong, so it is kept only from someone who has a blind case in hand."""
        if self.cases.filter(claimed_by=self.user, claimed_for__in=BLIND, claimed_until__gt=timezone.now()).exists():
            raise Clash(_("The file could answer the case that you hold blind. Judge or skip it first."), "held_blind")
