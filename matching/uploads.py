"""Uploaded files wait for their jobs under LEAD_HOME, which the site and its workers share."""

import shutil
import tempfile
import time
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files.storage import FileSystemStorage
from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet

from matching.models import Job

DAYS_KEPT = 7


def _root() -> Path:
    return Path(settings.LEAD_HOME) / "uploads"


def store(uploads: Iterable["UploadedFile[Any]"]) -> list[list[str]]:
    """Gives the files as jobs take them. A large one is on disk already, and is only moved."""
    sweep()
    storage = FileSystemStorage(_root() / uuid.uuid4().hex)
    paths: dict[str, str] = {}
    try:
        for upload in uploads:
            names = (f"{upload.name} ({nth})" if nth > 1 else str(upload.name) for nth in count(1))
            paths[next(name for name in names if name not in paths)] = storage.path(
                storage.save(str(len(paths)), upload)
            )
    except OSError:
        shutil.rmtree(storage.location, ignore_errors=True)
        raise
    return [[path, name] for name, path in paths.items()]


@contextmanager
def on_disk(upload: "UploadedFile[Any]") -> Iterator[Path]:
    """For a file that is read within its request."""
    with tempfile.TemporaryDirectory() as folder:
        storage = FileSystemStorage(folder)
        yield Path(storage.path(storage.save("upload", upload)))


def folders() -> list[Path]:
    return list(_root().glob("*/"))


def folder_of(files: Sequence[Sequence[str]]) -> Path | None:
    """None for the files of a command, which are not LEAD's to remove."""
    folder = Path(files[0][0]).parent
    return folder if folder.parent == _root() else None


def jobs_on(folder: Path) -> QuerySet[Job]:
    """Latest first."""
    return Job.objects.filter(parent=None, arguments__files__icontains=folder.name).defer("result").order_by("-pk")


def discard(folder: Path) -> None:
    if not jobs_on(folder).filter(state__in=Job.OPEN).exists():
        shutil.rmtree(folder, ignore_errors=True)


def sweep() -> None:
    """Removes paper files, which are large, once they are imported, and every upload after some days."""
    for folder in folders():
        imported = jobs_on(folder).filter(function__endswith=".import_papers", state=Job.State.DONE)
        with suppress(FileNotFoundError):  # Another request was quicker.
            if imported.exists() or time.time() - folder.stat().st_mtime > DAYS_KEPT * 24 * 3600:
                discard(folder)
