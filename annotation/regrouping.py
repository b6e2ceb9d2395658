"""Judgements and cases follow academics who are merged or split. None is lost."""

from django.utils import timezone

from annotation.cases import case_for
from annotation.models import Answer, Case
from annotation.verdicts import retire_all_but_last, settle
from matching.models import Academic, Run


def follow_merge(kept: Academic, gone: Academic) -> None:
    """Where the two were given different answers about a profile, the pair is now disputed."""
    now = timezone.now()
    for old in Case.objects.filter(academic=gone):
        case = case_for(kept, old.source)
        old.judgements.filter(merged_at=None).update(merged_at=now)
        old.judgements.live().update(retired_at=now)
        moved = old.judgements.update(case=case)
        old.audit_items.update(case=case)
        if moved:
            retire_all_but_last([case.pk], now)
            settle(old.source, [old, case])
        old.delete()


def follow_split(original: Academic, new: Academic) -> None:
    """Nobody knows which of the two an answer was about: both keep the history, and both are asked about again."""
    now = timezone.now()
    for case in Case.objects.filter(academic=original):
        if run := Run.objects.current(case.source):  # It looked for one person, and may have found only the other.
            run.inputs["divided"] = [*run.inputs.get("divided", ()), original.pk]
            run.save(update_fields=["inputs"])
        case.judgements.filter(divided_at=None).update(divided_at=now)
        if judgements := list(case.judgements.standing().order_by("pk").prefetch_related("answers")):
            twin = case_for(new, case.source)
            for judgement in judgements:
                answers = list(judgement.answers.all())
                judgement.pk, judgement.case, judgement.key = None, twin, ""
                judgement.save()
                Answer.objects.bulk_create(
                    Answer(judgement=judgement, profile_id=answer.profile_id, value=answer.value, papers=answer.papers)
                    for answer in answers
                )
            settle(case.source, [case, twin])
