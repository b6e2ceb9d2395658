"""Static files that browsers may keep for good, with no step that collects them."""

from functools import cache
from pathlib import Path

from django.contrib.staticfiles import finders
from django.contrib.staticfiles.storage import StaticFilesStorage
from xxhash import xxh3_64_hexdigest


class VersionedStorage(StaticFilesStorage):
    """A file's address changes with its content."""

    def url(self, name: str | None) -> str:
        return super().url(name) + _version(name)


@cache
def _version(name: str) -> str:
    found = finders.find(name)
    return f"?v={xxh3_64_hexdigest(Path(found).read_bytes())}" if found and Path(found).is_file() else ""
