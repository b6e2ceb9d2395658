"""Log lines without secrets, whichever library wrote them."""

import logging
import os
import re
from urllib.parse import unquote

HIDDEN = "[hidden]"
# Hiding every occurrence of a shorter value would garble the log, and so give the value away.
SHORTEST = 6
_SECRET_VARIABLE = re.compile(r"(LEAD_|PG).*(KEY|TOKEN|PASSWORD)")
_URL_PASSWORD = r"(://[^\s:/@]*:)(\S{1,256})(?=@)"
_PATTERNS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        _URL_PASSWORD,
        r"(lead_)[0-9a-f]{16,}",
        r"(\b(?:bearer|token|basic) )[\w.~+/=-]{16,}",
        r"""((?:api_?key|token|password|secret|sessionid)(?:=|['"]: ?b?['"]))[^\s&;'"]+""",
        # A link that lets its holder in, as in "Not Found: /welcome/…".
        r"(/)(?=[a-z_:-]*\d)[\w:-]{24,}(?![\w.:-])",
    )
]


def without_secrets(text: str) -> str:
    for secret in sorted(_configured_secrets(), key=len, reverse=True):
        text = text.replace(secret, HIDDEN)
    for pattern in _PATTERNS:
        text = pattern.sub(rf"\1{HIDDEN}", text)
    return text


def _configured_secrets() -> set[str]:
    found = set()
    for name, value in os.environ.items():
        if _SECRET_VARIABLE.fullmatch(name):
            found.add(value.strip())
        elif name.endswith("_URL") and (password := re.search(_URL_PASSWORD, value)):
            found |= {password[2], unquote(password[2])}
    return {secret for secret in found if len(secret) >= SHORTEST}


class Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return without_secrets(super().format(record))
