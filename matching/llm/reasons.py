"""The model's reasons, written after a run is published and only for the pairs that it leaves to a curator."""

from collections import Counter
from typing import Any

from matching.cascade import read_options
from matching.database import chunks
from matching.errors import Refused
from matching.jobs import Work, submit
from matching.llm.answers import Answer
from matching.llm.asking import QUEUE, answer
from matching.methods.llm import Brief, shown
from matching.methods.problem import Decision, Finding
from matching.models import Candidate, Run
from matching.problems import load_registry

AT_ONCE = 100


def start_reasons(run: Run) -> None:
    if "llm" in run.summary and _without_reason(run):
        submit(write_reasons, {"run_id": run.pk}, queue=QUEUE, lane=QUEUE, requested_by=run.job.requested_by)


def write_reasons(work: Work, run_id: int) -> dict[str, Any]:
    """The job that adds `reason` to the finding `llm` of each such candidate."""
    run = Run.objects.get(pk=run_id)
    options, registry = read_options(run.parameters), load_registry()
    totals = Counter(written=0, failed=0)
    for chunk in chunks(_without_reason(run), AT_ONCE):
        if Run.objects.current(run.source) != run:
            break
        candidates = [candidate for candidate in chunk if candidate.academic_id in registry.places]
        briefs = [
            Brief(
                registry.people[registry.places[candidate.academic_id]],
                candidate.profile.author_id,
                shown((Finding(**finding) for finding in candidate.evidence), options.shown_evidence),
            )
            for candidate in candidates
        ]
        replies = answer(work, run.source, briefs, options, "reason")
        for candidate, reply in zip(candidates, replies.answers, strict=True):
            totals["written" if isinstance(reply, Answer) else "failed"] += 1
            if isinstance(reply, Answer):
                _verdict(candidate)["reason"] = reply.text
        Candidate.objects.bulk_update(candidates, ["evidence"])
        totals.update(replies.usage)
        if replies.outage:
            raise Refused(replies.outage)
    return dict(totals)


def _without_reason(run: Run) -> list[Candidate]:
    reviewed = run.candidates.filter(decision=Decision.REVIEW).select_related("profile").order_by("pk")
    return [candidate for candidate in reviewed if (said := _verdict(candidate)) and "reason" not in said]


def _verdict(candidate: Candidate) -> dict[str, Any]:
    return next((finding["values"] for finding in candidate.evidence if finding["kind"] == "llm"), {})
