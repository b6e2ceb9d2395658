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
        """Only the last key's value is kept."""
        if self.folder:
            with suppress(FileNotFoundError, EOFError), _path(self.folder, name, key).open("rb") as file:
                kept: T = pickle.load(file)
                return kept
        value = derive()
        self.keep(name, value, key)
        return value

    def recall_each(
        self, name: str, items: Sequence[K], derive: Callable[[list[K]], Iterable[T]], key: Any = ()
    ) -> list[T]:
        """A small value for each item. `derive` is given only the new items, so none may depend on the others."""
        known: dict[K, T] = self.recall(name, dict, key)
        if new := [item for item in dict.fromkeys(items) if item not in known]:
            known.update(zip(new, derive(new), strict=True))
            self.keep(name, known, key)
        return [known[item] for item in items]

    def keep(self, name: str, value: Any, key: Any = ()) -> None:
        """Replaces what `recall` gives. A cache may go unwritten."""
        if self.folder is None:
            return
        with suppress(OSError), tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            draft = Path(scratch) / "draft"
            with draft.open("wb") as file:
                pickle.dump(value, file, protocol=5)
            for stale in self.folder.glob(f"{name}.*"):
                stale.unlink(missing_ok=True)
            draft.replace(_path(self.folder, name, key))


def _path(folder: Path, name: str, key: Any) -> Path:
    return folder / f"{name}.{xxh3_64_hexdigest(f'{_code_version()} {joblib.hash(key)}'.encode())}"


@cache
def _code_version() -> str:
    """An upgrade must not be answered with what the earlier code derived."""
    digest, package = xxh3_64(), Path(__file__).parents[1]
    for part in ("methods", "clustering", "registry"):
        for path in sorted((package / part).rglob("*")):
            if path.suffix in (".py", ".npz", ".tsv"):
                digest.update(path.read_bytes())
    return digest.hexdigest()
