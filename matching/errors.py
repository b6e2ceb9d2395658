"""What users are told when their input cannot be used."""

from typing import TypedDict


class Refused(Exception):
    """An expected failure. Its message is one line that names the cause, and is shown as it is."""


class Rejected(TypedDict):
    """A bad row in a good file."""

    file: str
    row: int
    reason: str
