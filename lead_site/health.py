"""/health/, for a container's check or a monitor. It needs no login, and so says nothing but what is wrong."""

from django.contrib.auth.decorators import login_not_required
from django.db import Error as DatabaseError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from matching.jobs.board import is_stalled


@login_not_required
@require_safe
@never_cache
def health(request: HttpRequest) -> JsonResponse:
    try:
        jobs = "stalled" if is_stalled() else "ok"
    except DatabaseError:
        return JsonResponse({"database": "down", "jobs": "unknown"}, status=503)
    # Curators can work without the broker or a worker, so that is no reason to take the site out of service.
    return JsonResponse({"database": "ok", "jobs": jobs})
