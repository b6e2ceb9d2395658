"""Waitress writes a request's whole body to disk before Django sees who sent it. Only an admin may send a large one."""

from copy import copy

from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore
from django.db import Error as DatabaseError
from django.db import connection
from django.http import HttpRequest, parse_cookie
from waitress.adjustments import Adjustments
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser

MAX_BODY_BYTES = 2_621_440
MAX_UPLOAD_BYTES = 16 << 30


class _Parser(HTTPRequestParser):  # type: ignore[misc]
    adj: Adjustments

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if (self.chunked or self.content_length >= MAX_BODY_BYTES) and _from_admin(self.headers):
            self.adj = copy(self.adj)
            self.adj.max_request_body_size = MAX_UPLOAD_BYTES


class Channel(HTTPChannel):  # type: ignore[misc]
    parser_class = _Parser


def _from_admin(headers: dict[str, str]) -> bool:
    request = HttpRequest()
    request.session = SessionStore(parse_cookie(headers.get("COOKIE", "")).get(settings.SESSION_COOKIE_NAME))
    try:
        return bool(getattr(get_user(request), "is_admin", False))
    except DatabaseError:
        return False
    finally:
        connection.close()
