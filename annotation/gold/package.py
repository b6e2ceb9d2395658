"""A release as a zip for a data repository: a Frictionless data package with a datasheet."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from datetime import UTC
from typing import Any

from django.utils.text import slugify

from annotation.gold.labels import ANSWERS, COLUMNS
from annotation.models import JudgedPair, Release
from matching.models import Source
from matching.spreadsheets import table_bytes
from matching.workbooks import Rows, zip_bytes

LABELS_FILE = "labels.csv"
OVERRIDE_COLUMNS = (*COLUMNS[:7], "source", "before", "after", "reason")
MEANINGS = {
    "id": "The academic's number in this release. Two numbers are two people, whatever else they share.",
    "name": "Given names.",
    "surname": "Surname.",
    "RF": "Recruitment field (settore concorsuale).",
    "AD": "Discipline (settore scientifico-disciplinare).",
    "university": "University.",
    "AUID": "The profile's author id in its source.",
    "class": "1 if the profile is the academic's, 0 if not; empty if it mixes several people.",
    "source": "The database that the profile belongs to.",
    "answer": "yes, no, mixed (the profile mixes people) or some (only the listed papers are the academic's).",
    "papers": "For the answer some, the ids of the academic's papers, as a JSON array.",
    "how": "single (one curator), agreed (several, independently), adjudicated, bulk (from a list) or imported.",
    "decided_by": "The curators, separated by semicolons, or import: and an adopted file's name; empty if not known.",
    "decided_at": "When, in UTC; empty if not known.",
    "machine_in_view": "1 if the automatic answer was shown to a curator who decided, 0 if not; empty if not known.",
    "uid": "The academic's permanent id in the installation that made the release.",
    "before": "The answer in the release that this one extends.",
    "after": "The answer in this release; empty if the pair is left out.",
    "reason": "judged (a new answer), disputed (curators now disagree) or owner (the profile is another academic's).",
}
TYPES = {"class": "integer", "machine_in_view": "integer", "papers": "array", "decided_at": "datetime"}
CHOICES = {"class": [0, 1], "source": Source.values, "answer": ANSWERS, "how": JudgedPair.How.values}


def file_stem(release: Release) -> str:
    return slugify(release.name.replace(".", "-")) or "release"


def package_bytes(release: Release, rows: Rows) -> Iterator[bytes]:
    return zip_bytes(_members(release, rows))


def _members(release: Release, rows: Rows) -> Iterator[tuple[str, Iterable[bytes]]]:
    """The descriptor comes last, since it holds the sizes and hashes of what was written before."""
    resources: list[dict[str, Any]] = []
    tables: dict[str, tuple[tuple[str, ...], Rows]] = {LABELS_FILE: (COLUMNS, rows)}
    if release.overrides:
        overridden = ([override[column] for column in OVERRIDE_COLUMNS] for override in release.overrides)
        tables["overrides.csv"] = OVERRIDE_COLUMNS, overridden
    for name, (columns, table) in tables.items():
        resources.append(_table_resource(name, columns))
        yield name, _measured(table_bytes(".csv", columns, table), resources[-1])
    resources.append({"name": "datasheet", "path": "DATASHEET.md", "format": "md", "mediatype": "text/markdown"})
    yield "DATASHEET.md", _measured([release.datasheet.encode()], resources[-1])
    yield "datapackage.json", [json.dumps(_descriptor(release, resources), indent=2, ensure_ascii=False).encode()]


def _measured(content: Iterable[bytes], resource: dict[str, Any]) -> Iterator[bytes]:
    digest, size = hashlib.sha256(), 0
    for piece in content:
        digest.update(piece)
        size += len(piece)
        yield piece
    resource |= {"encoding": "utf-8", "bytes": size, "hash": f"sha256:{digest.hexdigest()}"}


def _table_resource(name: str, columns: tuple[str, ...]) -> dict[str, Any]:
    fields = [
        {"name": column, "type": TYPES.get(column, "string"), "description": MEANINGS[column]}
        | ({"constraints": {"enum": CHOICES[column]}} if column in CHOICES else {})
        for column in columns
    ]
    return {
        "name": name.removesuffix(".csv"),
        "path": name,
        "profile": "tabular-data-resource",
        "format": "csv",
        "mediatype": "text/csv",
        "dialect": {"delimiter": ",", "lineTerminator": "\n", "doubleQuote": True},
        "schema": {"fields": fields},
    }


def _descriptor(release: Release, resources: list[dict[str, Any]]) -> dict[str, Any]:
    descriptor = {
        "name": file_stem(release),
        "title": release.name,
        "description": release.notes or "Labelled pairs of an Italian academic and an author profile.",
        "created": release.created_at.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "licenses": [{"name": release.licence}] if release.licence else None,
        "contributors": [{"title": creator, "role": "author"} for creator in release.creators],
        "sources": [{"title": release.parent.citation}] if release.parent else None,
        "citation": release.citation,
        "labels_sha256": release.sha256,
        "resources": resources,
    }
    return {name: value for name, value in descriptor.items() if value}
