"""A write that is sent again with its Idempotency-Key gets its first answer, and is not applied again."""

import hashlib
import json
import re
from collections.abc import Callable
from functools import partial, wraps
from typing import Any

from django.utils.translation import gettext as _
from rest_framework.exceptions import ParseError
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import Resource
from annotation.api.errors import KeyReused
from annotation.models import Receipt
from matching.database import exclusively

HEADER = "Idempotency-Key"
KEY = "[!-~]{1,200}"
Write = Callable[..., Any]


def applied_once(*, needs_key: bool = False, slow: bool = False) -> Callable[[Write], Any]:
    """A write that a repeat would double needs a key. One that fails changes nothing, and leaves its key unused.

    A slow one only reads, and returns the function that writes: SQLite lets nobody else write in a transaction.
    """

    def decorate(write: Write) -> Any:
        @wraps(write)
        def once(view: Resource, request: Request, **path: str) -> Response:
            def prepare() -> Callable[[], Response]:
                return write(view, request, **path) if slow else partial(write, view, request, **path)

            key = request.headers.get(HEADER)
            if key is None and not needs_key:
                return prepare()()
            if not key or not re.fullmatch(KEY, key):
                problem = _("Send the header Idempotency-Key, with a UUID or up to 200 ASCII characters and no space.")
                raise ParseError(problem, "needs_key")
            digest = hashlib.sha256(json.dumps([request.path, request.data], sort_keys=True).encode()).hexdigest()
            receipts = Receipt.objects.filter(user=view.user, key=key)
            if receipt := receipts.first():
                return _replay(receipt, digest)
            finish = prepare()
            with exclusively(f"receipts of {view.user.pk}"):
                if receipt := receipts.first():
                    return _replay(receipt, digest)
                response = finish()
                answer = {"status": response.status_code, "body": json.dumps(response.data)}
                Receipt.objects.create(user=view.user, key=key, digest=digest, **answer)
            return response

        once.needs_key = needs_key  # type: ignore[attr-defined]
        return once

    return decorate


def _replay(receipt: Receipt, digest: str) -> Response:
    if receipt.digest != digest:
        raise KeyReused(_("This Idempotency-Key was used for a different request."))
    return Response(json.loads(receipt.body), receipt.status, headers={"Idempotent-Replayed": "true"})
