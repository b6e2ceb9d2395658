import re
import sys
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import parse_qsl, urlsplit

import msgspec
from anyascii import anyascii


@dataclass
class Reply:
    status: int = 200
    body: Any = None  # text is sent as it is
    headers: dict[str, str] = field(default_factory=dict)


@dataclass
class Request:
    url: str
    path: str
    params: dict[str, str]
    headers: dict[str, str]
    status: int = 0


class StandIn:
    """Serves on a free loopback port within a `with` block. `fault` may answer a request in the service's place."""

    def __init__(self) -> None:
        self.requests: list[Request] = []
        self.fault: Callable[[Request], Reply | None] = lambda request: None
        self.throttled = 0
        self._arrivals: dict[str, deque[float]] = defaultdict(deque)
        self._lock = threading.Lock()

    def answer(self, request: Request) -> Reply:
        return Reply(404, "")

    def answered(self) -> list[str]:
        return [request.url for request in self.requests if request.status == 200]

    def is_too_fast(self, api: str, per_second: float) -> bool:
        arrivals, now = self._arrivals[api], time.monotonic()
        while arrivals and arrivals[0] < now - 1:
            arrivals.popleft()
        if len(arrivals) >= per_second:
            self.throttled += 1
            return True
        arrivals.append(now)
        return False

    def __enter__(self) -> Self:
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def serve(self, request: Request) -> Reply:
        with self._lock:
            self.requests.append(request)
            reply = self.fault(request) or self.answer(request)
            request.status = reply.status
            return reply


class _Server(ThreadingHTTPServer):
    stand_in: StandIn

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # Tests kill clients.
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def do_GET(self) -> None:
        address = urlsplit(self.path)
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.stand_in.serve(
            Request(self.path, address.path[1:], dict(parse_qsl(address.query)), headers)
        )
        content = reply.body.encode() if isinstance(reply.body, str) else msgspec.json.encode(reply.body)
        self.send_response(reply.status)
        for name, value in (reply.headers | {"Content-Length": str(len(content))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, format: str, *args: Any) -> None:
        pass


class OrcidStandIn(StandIn):
    def __init__(self, scopus_ids: Mapping[str, list[str]] | None = None) -> None:
        super().__init__()
        self.scopus_ids = dict(scopus_ids or {})

    def answer(self, request: Request) -> Reply:
        orcid, _, section = request.path.partition("/")
        if self.is_too_fast("orcid", 40):
            return Reply(503, "")
        if orcid not in self.scopus_ids or section != "external-identifiers":
            return Reply(404, {"error-code": 9016})
        listed = [("ResearcherID", "X-1234-2020"), *(("Scopus Author ID", id) for id in self.scopus_ids[orcid])]
        rows = [{"external-id-type": kind, "external-id-value": value} for kind, value in listed]
        return Reply(200, {"external-identifier": rows})


def words(text: str | None) -> list[str]:
    """As a search engine sees them: without case, accents or punctuation."""
    return re.findall(r"[a-z0-9]+", anyascii(text or "").lower())
