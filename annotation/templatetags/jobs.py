"""Jobs as people read them: `{% load jobs %}`."""

from collections import Counter
from datetime import timedelta

from django import template
from django.template.defaultfilters import stringfilter
from django.utils import timezone
from django.utils.formats import number_format
from django.utils.translation import gettext as _

from annotation.stored_messages import translated
from matching.jobs.board import is_attended
from matching.llm.asking import QUEUE as LLM
from matching.models import Job, Source

State = Job.State
# A free worker takes a job within a second, or at its next sweep.
PATIENCE = timedelta(seconds=20)
TONES = {State.RUNNING: "info", State.DONE: "good", State.FAILED: "bad"}

register = template.Library()
register.filter("translated", stringfilter(translated))


@register.filter
def job_tone(job: Job) -> str:
    return TONES.get(State(job.state), "")


@register.filter
def holdup(job: Job) -> str:
    """Why an open job is not moving: "parked", "lane", "no_worker", "no_llm_worker", or nothing."""
    now = timezone.now()
    if job.state == State.RUNNING:
        if job.lease_until and job.lease_until < now:
            return "no_worker"
        questions = job.steps.filter(queue=LLM, state=State.WAITING, not_before__lt=now - PATIENCE)
        return "no_llm_worker" if questions.exists() and not is_attended(queue=LLM) else ""
    if job.not_before > now:
        return "parked"
    if job.lane and is_attended(lane=job.lane):
        return "lane" if Job.objects.filter(lane=job.lane, state=State.RUNNING).exists() else ""
    return "no_worker" if job.not_before < now - PATIENCE else ""


@register.filter
def seconds_taken(job: Job) -> float | None:
    return (job.finished_at - job.started_at).total_seconds() if job.started_at and job.finished_at else None


@register.filter
def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    minutes, rest = divmod(round(seconds), 60)
    if not minutes:
        return _("%s s") % number_format(round(seconds, 1), 1)
    if minutes < 60:
        return _("%(minutes)d min %(seconds)d s") % {"minutes": minutes, "seconds": rest}
    return _("%(hours)d h %(minutes)d min") % {"hours": minutes // 60, "minutes": minutes % 60}


@register.filter
def source_name(source: str) -> str:
    return str(Source(source).label)


@register.filter
def commonest(tally: dict[str, int], number: int) -> list[tuple[str, int]]:
    return Counter(tally).most_common(number)
