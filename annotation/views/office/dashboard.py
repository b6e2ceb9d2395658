"""Where the work stands, and what comes next."""

from collections import Counter
from dataclasses import replace
from math import ceil
from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from annotation.coverage import coverage
from annotation.dossier.evidence import field_name
from annotation.models import Case
from annotation.pace import Pace, pace
from annotation.queue import Queue, counts
from annotation.views.workspace.filters import QUEUE_NAMES, address
from lead_site.models import Role, User
from lead_site.security import Request, requires
from matching import linking
from matching.harvest import job
from matching.models import Academic, Job, RegistryId, Run, Source
from matching.papers.reading import corpus_version, default_source, paper_counts
from matching.registry.universities import university_name

State = Case.State
BAR_WIDTH, BAR_HEIGHT = 32, 96


@requires(Role.VIEWER)
@require_safe
def dashboard(request: Request) -> HttpResponse:
    papers = paper_counts()
    source = request.GET.get("source") or default_source()
    if source not in Source.values:
        raise Http404
    covered, queue, run = coverage(source), Queue(source), Run.objects.current(source)
    states, speed = counts(queue).states, pace(source)
    busy_lanes = set(
        Job.objects.filter(state__in=Job.OPEN, parent=None, arguments__source=source).values_list("lane", flat=True)
    )
    context = {
        "source": Source(source),
        "sources": [known for known in Source if known in papers or known == source],
        "papers": papers[source],
        "total": covered.total,
        "areas": [
            (f"{area} {field_name(area)}".strip(), tally, area and address("queue", replace(queue, area=area)))
            for area, tally in sorted(covered.areas.items(), key=lambda row: (not row[0], row[0]))
        ],
        "universities": [
            (university_name(key), tally, key and address("queue", replace(queue, university=key)))
            for key, tally in sorted(covered.universities.items(), key=lambda row: (-row[1].academics, row[0]))
        ],
        "queues": [
            (name, states[state], address("queue", replace(queue, state=state)))
            for state, name in QUEUE_NAMES.items()
            if states[state] or state in (State.OPEN, State.SEARCH, State.DONE)
        ],
        "to_search": states[State.SEARCH],
        "run": run,
        "outdated": run and _is_outdated(run),
        "has_seeds": RegistryId.objects.filter(profile__source=source).exists(),
        "alone": not User.objects.filter(is_active=True).exclude(pk=request.user.pk).exists(),
        "harvesting": job.lane(source) in busy_lanes,
        "linking": linking.LANE in busy_lanes,
    }
    return render(request, "office/dashboard.html", context | _pace(speed, states))


def _is_outdated(run: Run) -> bool:
    newcomers = Academic.objects.filter(pk__gt=run.inputs.get("last_academic", 0))
    return "corpus" in run.inputs and (run.inputs["corpus"] != corpus_version(run.source) or newcomers.exists())


def _pace(speed: Pace, states: Counter[str]) -> dict[str, Any]:
    most = max(speed.days.values())
    heights = {day: round(BAR_HEIGHT * number / most) if number else 0 for day, number in speed.days.items()}
    return {
        "pace": speed,
        "per_day": round(speed.per_day),
        "days_left": ceil(states[State.OPEN] / speed.per_day) if most else None,
        "bars": [
            {"day": day, "number": speed.days[day], "x": place * BAR_WIDTH, "y": -height, "height": height}
            for place, (day, height) in enumerate(heights.items())
        ],
    }
