from collections.abc import Iterable

from matching.database import chunks
from matching.models import Profile


def profile_ids(source: str, author_ids: Iterable[str]) -> dict[str, int]:
    """The row of each author id, made where it is missing."""
    found: dict[str, int] = {}
    for chunk in chunks(dict.fromkeys(author_ids)):
        rows = Profile.objects.filter(source=source, author_id__in=chunk).values_list("author_id", "pk")
        found.update(rows.all())
        if missing := [Profile(source=source, author_id=author_id) for author_id in chunk if author_id not in found]:
            Profile.objects.bulk_create(missing, ignore_conflicts=True)
            found.update(rows.all())
    return found
