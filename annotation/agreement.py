"""Double review: which cases get a second curator, and how often the two agree."""

from django.utils.translation import gettext as _
from xxhash import xxh3_64_intdigest

from annotation.models import Case, ReviewPolicy
from lead_site.models import User
from matching.errors import Refused


def second_share() -> float:
    return ReviewPolicy.objects.order_by("pk").values_list("second_share", flat=True).last() or 0.0


def set_second_share(share: float, admin: User) -> None:
    """Holds for cases that are first judged from now on."""
    if not 0 <= share <= 1:
        raise Refused(_("The share is between 0% and 100%."))
    ReviewPolicy.objects.create(second_share=share, set_by=admin.username)


def drawn_for_second(case: Case, share: float) -> bool:
    """By the academic's random id, so that undoing and answering again does not draw again."""
    return xxh3_64_intdigest(f"{case.academic.uid} {case.source}".encode()) < share * 2**64
