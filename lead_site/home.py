"""The folder that holds an installation's state."""

import os
import secrets
import sys
import tempfile
from pathlib import Path

from platformdirs import user_data_path


def home() -> Path:
    return Path(os.environ.get("LEAD_HOME") or user_data_path("lead", appauthor=False)).expanduser().resolve()


def made_home() -> Path:
    folder = home()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as fault:
        sys.exit(f"LEAD_HOME must be a folder, and {folder} cannot be made: {fault.strerror}.")
    if not os.access(folder, os.W_OK | os.X_OK):
        sys.exit(f"LEAD_HOME must be a folder that this user may write to, and {folder} is not.")
    return folder


def secret_key(folder: Path) -> str:
    """The installation's key, made on first use and readable by its owner alone."""
    path = folder / "secret_key"
    if not path.exists():
        # Of two processes that start at once, both read the key that was moved into place first.
        draft = Path(tempfile.mkdtemp(dir=folder))
        (draft / "key").write_text(secrets.token_urlsafe(50))
        try:
            draft.rename(path)
        except OSError:
            (draft / "key").unlink()
            draft.rmdir()
    return (path / "key").read_text()
