"""Making a release, from judgements or from given labels, and keeping one for evaluation."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from annotation.gold import datasheet
from annotation.gold.drafts import Draft
from annotation.gold.labels import Label, checksum
from annotation.models import EvaluationMark, Release, ReleasedLabel
from matching.database import chunks, exclusively, insert_rows, without_collecting_cycles
from matching.errors import Refused
from matching.models import HeldOut

NAME_LENGTH, TEXT_LENGTH = 80, 20_000
SPDX_ID = re.compile(r"[A-Za-z0-9._-]{1,64}")


@dataclass(frozen=True)
class About:
    """What a person says of a release. Like its labels, it cannot be changed afterwards."""

    name: str
    notes: str = ""
    licence: str = ""
    creators: Sequence[str] = ()
    citation: str = ""  # default: made of the rest

    def __post_init__(self) -> None:
        name, texts = self.name, (self.notes, self.citation, *self.creators)
        if not (0 < len(name) <= NAME_LENGTH and name.isprintable() and name == name.strip()):
            raise Refused(_("A release's name is 1 to 80 printable characters, with no space at either end."))
        if self.licence and not SPDX_ID.fullmatch(self.licence):
            raise Refused(_("Give the licence by its SPDX id, such as CC-BY-4.0."))
        if sum(map(len, texts)) > TEXT_LENGTH or not "".join("".join(texts).split()).isprintable():
            raise Refused(_("Notes, creators and citation are plain text, of at most 20,000 characters together."))


def find_release(name: str) -> Release:
    if release := Release.objects.filter(name=name).first():
        return release
    names = ", ".join(Release.objects.order_by("-pk").values_list("name", flat=True)[:5]) or _("none yet")
    raise Refused(_("No release is named “%(name)s” (latest: %(names)s).") % {"name": name, "names": names})


class NewRelease:
    """A release with its checksum and datasheet, which is the slow part of making one. Nothing is written yet."""

    def __init__(self, release: Release, about: About, labels: list[Label], agreement: Any = None) -> None:
        release.name, release.notes, release.licence = about.name, about.notes.strip(), about.licence
        release.creators = [" ".join(creator.split()) for creator in about.creators if creator.strip()]
        release.size, release.sha256 = len(labels), checksum(labels)
        release.summary = datasheet.summarise(labels) | {"agreement": agreement}
        release.citation = " ".join(about.citation.split()) or datasheet.citation(release)
        release.datasheet = datasheet.write(release)
        self._release, self._labels = release, labels

    @without_collecting_cycles()
    def store(self, *, evaluation_only: bool) -> Release:
        release = self._release
        with exclusively("releases"):
            _require_free(release.name)
            release.save()
            rows = ((release.pk, position, *label) for position, label in enumerate(self._labels, 1))
            insert_rows(ReleasedLabel, ("release_id", "position", *Label._fields), rows)
            if evaluation_only:
                keep_for_evaluation(release)
        return release


@without_collecting_cycles()
def prepare(about: About, parent: Release | None, by: str) -> NewRelease:
    """The present verdicts, over the parent's labels if there is one."""
    _require_free(about.name)
    draft = Draft(parent)
    release = Release(parent=parent, created_by=by, curators=draft.curators, overrides=draft.overrides)
    return NewRelease(release, about, draft.labels, draft.agreement)


def freeze(about: About, parent: Release | None = None, *, evaluation_only: bool = False, by: str = "") -> Release:
    return prepare(about, parent, by).store(evaluation_only=evaluation_only)


def keep_for_evaluation(release: Release) -> None:
    """From now on no pair with one of its profiles, its parent's included, is a seed or a training example."""
    with transaction.atomic():
        EvaluationMark.objects.get_or_create(release=release)
        profiles = set(release.labels.values_list("source", "author_id"))
        for chunk in chunks(sorted(profiles - set(HeldOut.objects.values_list("source", "author_id")))):
            rows = [HeldOut(source=source, author_id=author_id) for source, author_id in chunk]
            HeldOut.objects.bulk_create(rows, ignore_conflicts=True)


def describe(release: Release) -> dict[str, Any]:
    """A release as commands give it."""
    return {
        "name": release.name,
        "labels": release.size,
        **release.summary,
        "extends": release.parent.name if release.parent else None,
        "overridden": len(release.overrides),
        "overrides": release.overrides,
        "evaluation_only": release.evaluation_only,
        "sha256": release.sha256,
    }


def _require_free(name: str) -> None:
    if Release.objects.filter(name=name).exists():
        raise Refused(
            _("A release named “%(name)s” exists, and cannot be changed: choose another name.") % {"name": name}
        )
