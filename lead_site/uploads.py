"""Waitress writes a request's whole body to disk before Django sees who sent it. Only an admin may send a large one."""

from copy import copy

from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore
from django.db import Error as DatabaseError
from django.db import connection
from django.http import HttpRequest, parse_cookie
from rest_framework.exceptions import APIException
from rest_framework.request import Request
from rest_framework.settings import api_settings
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
    request.method = "GET"  # This asks only who it is; the real request has its CSRF check.
    request.META = {f"HTTP_{name}": value for name, value in headers.items()}
    request.session = SessionStore(parse_cookie(headers.get("COOKIE", "")).get(settings.SESSION_COOKIE_NAME))
    try:
        request.user = get_user(request)
        authenticators = [kind() for kind in api_settings.DEFAULT_AUTHENTICATION_CLASSES]  # type: ignore[operator]
        user = request.user if request.user.is_authenticated else Request(request, authenticators=authenticators).user
        return bool(getattr(user, "is_admin", False))
    except (APIException, DatabaseError):
        return False
    finally:
        connection.close()
