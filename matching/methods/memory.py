"""What has been derived from one version of a corpus, kept on disk so that the next run need not derive it again."""

import pickle
import tempfile
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import joblib
from xxhash import xxh3_64, xxh3_64_hexdigest

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)


@dataclass(frozen=True)
class Memory:
    """Without a folder, it derives everything afresh. `key` is whatever a value depends on beside the corpus."""

    folder: Path | None = None

    def recall(self, name: str, derive: Callable[[], T], key: Any = ()) -> T:
        """Only the last key's value is kept. Its arrays are mapped from disk, and read-only."""
        if self.folder is None:
            return derive()
        path = _path(self.folder, name, key)
        with suppress(FileNotFoundError):
            kept: T = joblib.load(path, mmap_mode="r")
            return kept
        value = derive()
        _keep(path, value)
        return value

    def recall_each(
        self, name: str, items: Sequence[K], derive: Callable[[list[K]], Iterable[T]], key: Any = ()
    ) -> list[T]:
        """A small value for each item. `derive` is given only the new items, so none may depend on the others."""
        # joblib's own pickler is written in Python, and slow on many small objects.
        known: dict[K, T] = pickle.loads(self.recall(name, lambda: pickle.dumps({}), key))
        if new := [item for item in dict.fromkeys(items) if item not in known]:
            known.update(zip(new, derive(new), strict=True))
            self.keep(name, pickle.dumps(known), key)
        return [known[item] for item in items]

    def keep(self, name: str, value: Any, key: Any = ()) -> None:
        """Replaces what `recall` gives."""
        if self.folder:
            _keep(_path(self.folder, name, key), value)


def _path(folder: Path, name: str, key: Any) -> Path:
    return folder / f"{name}.{xxh3_64_hexdigest(f'{_code_version()} {joblib.hash(key)}'.encode())}"


def _keep(path: Path, value: Any) -> None:
    # A cache may fail to be written.
    with suppress(OSError), tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch) / "draft"
        joblib.dump(value, draft)
        for stale in path.parent.glob(f"{path.stem}.*"):
            stale.unlink(missing_ok=True)
        draft.replace(path)


@cache
def _code_version() -> str:
    """An upgrade must not be answered with what the earlier code derived."""
    digest, package = xxh3_64(), Path(__file__).parents[1]
    for part in ("methods", "clustering", "registry"):
        for path in sorted((package / part).rglob("*")):
            if path.suffix in (".py", ".npz", ".tsv"):
                digest.update(path.read_bytes())
    return digest.hexdigest()
