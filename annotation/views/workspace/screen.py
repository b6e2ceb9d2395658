"""Drawing the review screen: whole for a page load, and as its fragment for htmx."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django_htmx.http import HttpResponseClientRedirect, replace_url

from annotation.conflicts import Owned
from annotation.dossier.comparison import Comparison
from annotation.judging import last_judgement
from annotation.models import Case
from annotation.queue import Queue, claim, next_case, skipped
from annotation.sheets import show
from annotation.views.workspace.answers import ticks
from annotation.views.workspace.filters import QUEUE_NAMES, address, queue_in
from lead_site.security import Request
from matching.errors import Refused
from matching.links import Settled


@dataclass
class Visit:
    """A curator's way through a queue, or to a single case that they came to correct."""

    request: Request
    queue: Queue
    single: bool = False

    @classmethod
    def of(cls, request: Request, source: str = "") -> "Visit":
        return cls(request, queue_in(request.GET, source), single="single" in request.GET)

    def address(self, name: str, *arguments: int, **more: Any) -> str:
        return address(name, self.queue, *arguments, single=int(self.single), **more)

    def show(
        self,
        case: Case,
        *,
        extra: Iterable[int] = (),
        answers: dict[int, Settled] | None = None,
        refusal: Refused | None = None,
        claimed: bool = False,
        **context: Any,
    ) -> HttpResponse:
        user, answers = self.request.user, answers or {}
        extra = list(dict.fromkeys([*extra, *answers]))
        sheet = show(case, user, self.queue.purpose if claimed else "", extra)
        comparison = Comparison(user, case.academic, case.source, sheet.columns, sheet.history, blind=sheet.blind)
        addresses = {
            name: self.address(name, case.pk, add=extra) for name in ("case", "case_skip", "case_search", "case_papers")
        }
        context |= {
            "sheet": sheet,
            "comparison": comparison,
            "columns": list(zip(comparison.portraits, ticks(sheet.columns, answers), strict=True)),
            "holder": None if claimed or claim(case, user, sheet.purpose) else case.claimed_by,
            "notes": [judgement for judgement in sheet.history if judgement.note and not judgement.undone_at][:3],
            "refusal": refusal,
            "owned": refusal if isinstance(refusal, Owned) else None,
            "key": uuid4().hex,
            "to": addresses,
        }
        return self._render("case", addresses["case"], context)

    def move_on(self, finished: Case | None = None) -> HttpResponse:
        if finished and self.single:
            return self.leave(reverse("academic", args=[finished.academic.uid]))
        case = next_case(self.queue, self.request.user)
        if case is None:
            context = {"skipped": skipped(self.queue, self.request.user), "unskip": self.address("unskip")}
            return self._render("finished", self.address("review"), context)
        return self.show(case, claimed=True) if self.request.htmx else redirect(self.address("case", case.pk))

    def leave(self, destination: str) -> HttpResponse:
        return HttpResponseClientRedirect(destination) if self.request.htmx else redirect(destination)

    def _render(self, name: str, own_address: str, context: dict[str, Any]) -> HttpResponse:
        context |= {
            "frame": "workspace/fragment.html" if self.request.htmx else "workspace/screen.html",
            "single": self.single,
            "queue": self.queue,
            "queue_name": QUEUE_NAMES[self.queue.state],
            "queue_address": address("queue", self.queue),
            "undo_address": self.address("undo"),
            "left": self.queue.cases().count(),
            "last": last_judgement(self.request.user),
        }
        response = render(self.request, f"workspace/{name}.html", context)
        # The Back button must not bring back a case as it once was.
        response["Cache-Control"] = "no-store"
        return replace_url(response, own_address)
