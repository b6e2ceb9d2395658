"""Reading an address's or a form's parameters where no Form is drawn."""

from django.core.exceptions import BadRequest
from django.http import QueryDict


def text(parameters: QueryDict, name: str) -> str:
    """PostgreSQL takes no NUL, even in a query."""
    return parameters.get(name, "").replace("\0", "").strip()


def numbers(parameters: QueryDict, name: str) -> list[int]:
    values = parameters.getlist(name)
    if not all(value.isascii() and value.isdigit() and len(value) < 19 for value in values):
        raise BadRequest(f"{name} is not a number")
    return list(dict.fromkeys(map(int, values)))
