"""The server as an IT department runs it."""

import logging
import re
import socket
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from http.client import HTTPConnection

import httpx
import pytest
from django.conf import global_settings
from django.utils import timezone

from lead_site.environment import address, public_address
from lead_site.logins import GUESSES
from lead_site.logs import Formatter
from lead_site.uploads import MAX_BODY_BYTES
from matching.jobs import board
from matching.models import Job
from tests.conftest import PASSWORD
from tests.processes import free_port, wait_for

PUBLIC = "https://lead.example.org"
CSRF = "c" * 32


@pytest.fixture
def serve(installation, admin, settings):
    # The server has the real password hasher, and not the tests' quick one.
    settings.PASSWORD_HASHERS = global_settings.PASSWORD_HASHERS
    admin.set_password(PASSWORD)
    admin.save()

    def serve(**environment):
        port = free_port()
        installation.start("serve", "--port", port, **environment)
        wait_for(lambda: "Address:" in installation.log.read_text())
        return port

    return serve


def log_in(port, password, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()} | {"Cookie": f"csrftoken={CSRF}"}
    form = {"username": "admin", "password": password, "csrfmiddlewaretoken": CSRF}
    return httpx.post(f"http://127.0.0.1:{port}/login/", data=form, headers=headers, trust_env=False, timeout=60)


def answer_to_announcing(port, size, cookie=""):
    """100 if the server is ready to take a body of that size."""
    with socket.create_connection(("127.0.0.1", port)) as server:
        head = f"POST / HTTP/1.1\nHost: localhost\nCookie: {cookie}\nContent-Length: {size}\nExpect: 100-continue\n\n"
        server.sendall(head.replace("\n", "\r\n").encode())
        return int(server.recv(100).split()[1])


def test_by_default_forwarded_headers_are_ignored_and_only_an_admin_may_send_much(serve, admin, curator, client):
    port = serve()
    with ThreadPoolExecutor(8) as guessers:
        answers = guessers.map(lambda n: log_in(port, "guess", X_Forwarded_For=f"192.0.2.{n}"), range(GUESSES + 3))
        assert sorted(answer.status_code for answer in answers) == [200] * GUESSES + [429] * 3

    def session(user):
        client.cookies.clear()
        client.force_login(user)
        return f"sessionid={client.session.session_key}"

    assert answer_to_announcing(port, MAX_BODY_BYTES - 1) == answer_to_announcing(port, 1 << 30, session(admin)) == 100
    for cookie in ("", "sessionid=invented00", session(curator)):
        assert answer_to_announcing(port, MAX_BODY_BYTES, cookie) == 413
    assert answer_to_announcing(port, 17 << 30, session(admin)) == 413
    endless = HTTPConnection("127.0.0.1", port)
    with pytest.raises(ConnectionError):
        endless.request("POST", "/login/", (bytes(1 << 16) for _ in range(1 << 12)))
    endless.close()


def test_one_setting_puts_it_behind_a_tls_proxy(serve, installation):
    checked = installation.run("check", "--deploy", "--fail-level", "WARNING", LEAD_PUBLIC_URL=PUBLIC)
    assert checked.stdout == "System check identified no issues (0 silenced).\n", checked.stderr
    port = serve(LEAD_PUBLIC_URL=PUBLIC)

    def through_proxy(password, client, scheme="https"):
        proxied = {"Host": "lead.example.org", "X_Forwarded_Proto": scheme, "X_Forwarded_For": client}
        return log_in(port, password, Origin=PUBLIC, **proxied)

    assert through_proxy(PASSWORD, "192.0.2.1", "http").headers["Location"] == f"{PUBLIC}/login/"
    # The proxy adds the true address after any that the client claims.
    guesses = [through_proxy("guess", f"198.51.100.{n}, 192.0.2.1").status_code for n in range(GUESSES + 1)]
    assert guesses[-2:] == [200, 429]
    welcome = through_proxy(PASSWORD, "192.0.2.2")
    assert welcome.status_code == 302 and "Strict-Transport-Security" in welcome.headers
    assert all("Secure" in cookie for cookie in welcome.headers.get_list("Set-Cookie"))


def test_health_needs_no_login_and_tells_when_jobs_are_not_taken(db, client):
    Job.objects.create()
    assert client.get("/health/").json() == {"database": "ok", "jobs": "ok"}
    Job.objects.update(not_before=timezone.now() - timedelta(hours=1))
    assert client.get("/health/").json() == {"database": "ok", "jobs": "stalled"}
    board.claim(Job.objects.create().pk)
    assert client.get("/health/").json()["jobs"] == "ok"


def test_browsers_keep_static_files_under_an_address_that_follows_their_content(db, client):
    addresses = set(re.findall(r'"(/static/[^"]+)"', client.get("/login/").text))
    assert len({address.split("?v=")[1] for address in addresses}) == len(addresses) > 2
    assert all("max-age=31536000" in client.head(address)["Cache-Control"] for address in addresses)


@pytest.mark.parametrize(
    "line",
    [
        "Cannot connect to redis://:{}@redis:6379/0",
        "postgres://lead:a@{}@db/lead",
        "GET /works?api_key={}&page=2",
        "{{'X-ELS-APIKey': '{}'}}",
        "Authorization: Bearer {}",
        "Not Found: /reconcile/lead_{}/suggest",
        "Forbidden: /welcome/MQ/abc123-{}/",
    ],
)
def test_logs_hide_what_looks_like_a_secret(line):
    secret = "0123456789abcdef0123"
    assert Formatter().format(logging.makeLogRecord({"msg": line.format(secret)})).count("[hidden]") == 1
    assert secret not in Formatter().format(logging.makeLogRecord({"msg": line.format(secret)}))


def test_logs_hide_configured_secrets_even_in_tracebacks_and_keep_the_rest(monkeypatch):
    monkeypatch.setenv("LEAD_SCOPUS_KEY", "invented-key")
    monkeypatch.setenv("DATABASE_URL", "postgres://lead:pass%2Fword@db/lead")
    fault = ValueError("invented-key and pass/word at /academics/a0123456789abcd/")
    text = Formatter().format(logging.makeLogRecord({"exc_info": (ValueError, fault, None)}))
    assert text.endswith("ValueError: [hidden] and [hidden] at /academics/a0123456789abcd/")


@pytest.mark.parametrize("url", ["postgres://lead:se/cret@db/lead", "postgres://u:1?cret@db/x", "mysql://u:cret@db/x"])
def test_a_bad_database_url_is_named_but_not_repeated(monkeypatch, url):
    monkeypatch.setenv("DATABASE_URL", url)
    with pytest.raises(SystemExit, match="DATABASE_URL must be") as stop:
        address("DATABASE_URL", "postgres")
    assert "cret" not in str(stop.value)


@pytest.mark.parametrize("url", ["lead.example.org", "http://lead.example.org", "https://example.org/lead/"])
def test_a_public_address_that_cannot_work_is_refused(monkeypatch, url):
    monkeypatch.setenv("LEAD_PUBLIC_URL", url)
    with pytest.raises(SystemExit, match="LEAD_PUBLIC_URL must be"):
        public_address()
