"""Where the machine's half reaches the people's, inside the transaction that made the change."""

from collections.abc import Collection
from typing import Any

from django.dispatch import receiver

from annotation.cases import refresh_cases
from annotation.regrouping import follow_merge, follow_split
from matching.models import Academic
from matching.signals import academic_split, academics_merged, links_changed


@receiver(links_changed)
def _links_changed(source: str, academics: Collection[int] | None, **_: Any) -> None:
    refresh_cases(source, academics)


@receiver(academics_merged)
def _academics_merged(kept: Academic, gone: Academic, **_: Any) -> None:
    follow_merge(kept, gone)


@receiver(academic_split)
def _academic_split(original: Academic, new: Academic, **_: Any) -> None:
    follow_split(original, new)
