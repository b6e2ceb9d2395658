"""The queue that an address names, and addresses that stay within it."""

from dataclasses import asdict
from typing import Any

from django.core.exceptions import BadRequest
from django.http import QueryDict
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from annotation.dossier.evidence import field_name
from annotation.models import Case
from annotation.queue import AUDIT, Queue
from annotation.views.parameters import text
from matching.models import Academic, Source
from matching.papers.reading import default_source
from matching.registry.fields import AREAS
from matching.registry.universities import university_name

QUEUE_NAMES: dict[str, Any] = {**dict(Case.State.choices), AUDIT: _("Audit")}


def queue_in(parameters: QueryDict, source: str = "") -> Queue:
    source = source or text(parameters, "source") or default_source()
    state = text(parameters, "state") or Case.State.OPEN.value
    if source not in Source.values or state not in QUEUE_NAMES:
        raise BadRequest("no such queue")
    return Queue(source, state, *(text(parameters, name) for name in ("university", "area", "reason")))


def address(name: str, queue: Queue, *arguments: int, **more: Any) -> str:
    query = {key: value for key, value in (asdict(queue) | more).items() if value}
    return reverse(name, args=arguments, query=query)


def place_choices() -> dict[str, list[tuple[str, str]]]:
    keys = Academic.objects.exclude(university="").values_list("university", flat=True).distinct()
    return {
        "universities": sorted(((key, university_name(key)) for key in keys), key=lambda choice: choice[1]),
        "areas": [(area, f"{area} {field_name(area)}") for area in AREAS],
    }
