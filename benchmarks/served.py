"""A real `lead serve`, and people who use it over HTTP."""

import os
import secrets
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import quantiles

import httpx

from lead_site.models import Role, User


@contextmanager
def serving() -> Iterator[str]:
    """Gives the site's address."""
    command = [sys.executable, "-m", "lead_site", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()


def logged_in(address: str, role: Role) -> httpx.Client:
    name, password = f"{role}-{secrets.token_hex(4)}", secrets.token_hex(12)
    User.objects.create_user(name, password=password, role=role)
    client = httpx.Client(base_url=address, timeout=120, trust_env=False)
    token = client.get("/login/").cookies["csrftoken"]
    client.post("/login/", data={"username": name, "password": password, "csrfmiddlewaretoken": token})
    return client


def spread(seconds: list[float]) -> str:
    """The median and the 95th percentile."""
    cuts = quantiles(seconds * 2, n=20, method="inclusive")
    return f"{1000 * cuts[9]:7.0f} ms{1000 * cuts[18]:7.0f} ms"
