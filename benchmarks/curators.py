"""Curators who answer the queue over HTTP, as the case screen's form does."""

import random
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import httpx
import lxml.html

from annotation.models import Judgement
from benchmarks.served import logged_in
from lead_site.models import Role

HTMX = {"HX-Request": "true"}


@dataclass
class Tally:
    seconds: list[float] = field(default_factory=list)  # of each save-and-next
    saved: list[str] = field(default_factory=list)  # the keys of the answers that the site accepted
    asked_again: int = 0  # the case had changed, or another academic had the profile
    errors: int = 0

    @property
    def lost(self) -> int:
        return len(self.saved) - Judgement.objects.filter(key__in=self.saved).count()


def answer_cases(client: httpx.Client, tally: Tally, go_on: Callable[[], bool], thinking: float = 0) -> None:
    """Confirms each case's first profile, or none where that is refused, and then takes the cases without one."""
    for state in ("open", "search"):
        page, refused = client.get("/review/next/", params={"state": state}, headers=HTMX), False
        while go_on() and (forms := lxml.html.fromstring(page.text).xpath("//form[@id='answer']")):
            time.sleep(random.uniform(0, 2 * thinking))
            fields = dict(forms[0].form_values())
            profiles = forms[0].xpath(".//input[@name='profile']/@value")
            fields |= {"profile": profiles, "outcome": "none" if state == "open" else "absent"}
            if profiles and state == "open" and not refused:
                fields |= {"outcome": "chosen", f"answer-{profiles[0]}": "yes"}
            page = client.post(forms[0].action, data=fields, headers=HTMX)
            tally.seconds.append(page.elapsed.total_seconds())
            refused = "Lead-Answered" not in page.headers
            if not page.is_success:
                tally.errors += 1
                page = client.get("/review/next/", params={"state": state}, headers=HTMX)
            elif refused:
                tally.asked_again += 1
            else:
                tally.saved.append(fields["key"])


def alone(address: str, answers: int) -> Tally:
    tally = Tally()
    answer_cases(logged_in(address, Role.CURATOR), tally, lambda: len(tally.saved) + tally.errors < answers)
    return tally


def during(work: Callable[[], object], address: str, curators: int, thinking: float) -> Tally:
    tally, ended = Tally(), threading.Event()
    clients = [logged_in(address, Role.CURATOR) for _ in range(curators)]
    with ThreadPoolExecutor(curators) as pool:
        busy = [pool.submit(answer_cases, client, tally, lambda: not ended.is_set(), thinking) for client in clients]
        try:
            work()
        finally:
            ended.set()
    tally.errors += sum(curator.exception() is not None for curator in busy)
    return tally
