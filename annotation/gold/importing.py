"""Importing a file of labelled pairs as a release, and adopting its labels as judgements."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from django.db.models import QuerySet

from annotation.gold.labels import Label, checksum, pair_rows
from annotation.gold.reading import read_labels
from annotation.gold.releases import About, NewRelease, describe
from annotation.judging import Reply, judge_many
from annotation.models import Answer, Judgement, Purpose, Release
from annotation.models.judgements import key_of
from matching.database import chunks
from matching.jobs import Work
from matching.jobs.board import name_of
from matching.links import Settled
from matching.models import Job
from matching.profiles import profile_ids
from matching.registry.finding import add_academics

LANE = "gold"
ACADEMICS_PER_WRITE = 500


def gold_imports() -> QuerySet[Job]:
    return Job.objects.filter(function=name_of(import_gold))


def import_gold(
    work: Work, files: Sequence[Sequence[str]], about: dict[str, Any], source: str | None = None, adopt: bool = False
) -> dict[str, Any]:
    """The job that stores one file's labels as a release for evaluation only. Doing it again adds what is missing."""
    [(path, name)], described = files, About(**about)
    work.progress("Reading the gold standard")
    labels, rejected = read_labels(Path(path), name, source)
    work.progress("Storing")
    release = Release.objects.filter(name=described.name, imported=True, sha256=checksum(labels)).first()
    if release is None:
        release = Release(imported=True, created_by=work.job.requested_by)
        NewRelease(release, described, labels).store(evaluation_only=True)
    adopted = _adopt(work, release, labels) if adopt else 0
    return describe(release) | {"adopted": adopted, "rejected": rejected}


def _adopt(work: Work, release: Release, labels: list[Label]) -> int:
    """Where a curator has answered otherwise, the pair goes to an adjudicator: a file overrules nobody."""
    academics = add_academics(pair_rows(labels))
    earlier = Judgement.objects.standing().filter(curator_key=key_of(release.name))
    done = set(earlier.values_list("case__academic", "case__source"))
    adopted = 0
    for source in sorted({label.source for label in labels}):
        profiles = profile_ids(source, (label.author_id for label in labels if label.source == source))
        answers: dict[int, dict[int, Settled]] = defaultdict(dict)
        for academic, label in zip(academics, labels, strict=True):
            if label.source == source and (academic, source) not in done:
                answer, profile = Settled(label.answer, label.paper_ids), profiles[label.author_id]
                if answers[academic].setdefault(profile, answer) != answer:  # The file contradicts itself.
                    answers[academic][profile] = Settled(Answer.Value.UNSURE.value)
        for chunk in chunks(answers.items(), ACADEMICS_PER_WRITE):
            work.progress("Adopting the labels", adopted, len(labels))
            judge_many(release.name, source, [Reply(*reply) for reply in chunk], purpose=Purpose.IMPORTED)
            adopted += sum(len(own) for _, own in chunk)
    return adopted
