"""Settings that need checking. A bad one stops the program, and is not repeated: it may hold a password."""

import json
import math
import os
import sys
from contextlib import suppress
from typing import Any
from urllib.parse import SplitResult, urlsplit


def address(variable: str, *schemes: str) -> SplitResult | None:
    if not (text := os.environ.get(variable, "").strip()):
        return None
    with suppress(ValueError):
        url = urlsplit(text)
        # An unescaped /, ? or # in a password ends the host early, and leaves the @ behind it.
        behind_host = (url.path or url.query) + url.fragment
        if url.scheme in schemes and url.port != 0 and "@" not in behind_host:
            return url
    sys.exit(
        f"{variable} must be a URL that begins with {schemes[0]}://, with any / ? # in a password percent-encoded."
    )


def public_address() -> SplitResult | None:
    url = address("LEAD_PUBLIC_URL", "https")
    if url and (not url.hostname or url.username or url.path.strip("/") or url.query):
        sys.exit("LEAD_PUBLIC_URL must be a host of its own with no path, such as https://lead.example.org.")
    return url


def number(variable: str, default: float, least: float = 0) -> float:
    with suppress(ValueError):
        if least <= (value := float(os.environ.get(variable, "").strip() or default)) < math.inf:
            return value
    sys.exit(f"{variable} must be a number of at least {least}, such as {default}.")


def json_object(variable: str) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(value := json.loads(os.environ.get(variable, "").strip() or "{}"), dict):
            return value
    sys.exit(f"{variable} must be a JSON object.")
