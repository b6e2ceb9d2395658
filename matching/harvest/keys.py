"""The services' keys. They leave this module only in the headers of a request."""

import os
from typing import Literal

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from matching.errors import Refused
from matching.models import Job, ServiceKey
from matching.sources.service import is_well_formed

VARIABLES = {"scopus": "LEAD_SCOPUS_KEY", "scopus_token": "LEAD_SCOPUS_INSTTOKEN", "openalex": "LEAD_OPENALEX_KEY"}
MAX_LENGTH = 200


def key(name: str) -> str:
    """The environment outranks what an admin has saved."""
    return _from_environment(name) or ServiceKey.objects.filter(name=name).values_list("value", flat=True).first() or ""


def key_origins() -> dict[str, Literal["environment", "saved", ""]]:
    """Where each key comes from, which is all that a page may show of it."""
    return {name: "environment" if _from_environment(name) else "saved" if key(name) else "" for name in VARIABLES}


@transaction.atomic
def save_keys(**keys: str | None) -> None:
    """Takes the names of `VARIABLES`. None leaves a key as it is, and an empty one removes it."""
    for name, given in keys.items():
        if name not in VARIABLES:
            raise TypeError(f"there is no key called {name}")
        if given is None:
            continue
        value = given.strip()
        if len(value) > MAX_LENGTH or not is_well_formed(value):
            raise Refused(_("That is not a key: a key is one short word of plain letters and digits."))
        if value:
            ServiceKey.objects.update_or_create(name=name, defaults={"value": value})
        else:
            ServiceKey.objects.filter(name=name).delete()
    # A parked harvest may be waiting for just this key; if not, it parks again.
    Job.objects.filter(lane__startswith="harvest-", state=Job.State.WAITING).update(not_before=timezone.now())


def _from_environment(name: str) -> str:
    return os.environ.get(VARIABLES[name], "").strip()
