"""Invented registry files, and what the database makes of them."""

import csv
from itertools import count

from matching.jobs import run_here
from matching.models import Academic, CareerQuestion, Link
from matching.registry.importing import LANE, import_registry

HEADER = ["Fascia", "Cognome e Nome", "Ateneo", "SC 2015", "SSD 2015", "SSD 2024", "Struttura di afferenza", "AU_ID"]
NUMBERS = count()


def row(name="VERDI Ada", university="PISA", field="09/E3", role="Associato", **more):
    return [role, name, university, field, *(more.get(key, "") for key in ("ssd", "ssd_2024", "department", "ids"))]


def write(path, rows, encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def import_files(*paths, **options):
    return run_here(import_registry, {"files": [[str(path), path.name] for path in paths], **options}, lane=LANE)


def import_rows(folder, *rows, **options):
    return import_files(write(folder / f"list{next(NUMBERS)}.csv", [HEADER, *rows]), **options)


def careers():
    """Each academic's (year, university) pairs."""
    present = Academic.objects.present().prefetch_related("positions")
    return sorted(sorted((p.year or 0, p.university) for p in academic.positions.all()) for academic in present)


def questions():
    return sorted(CareerQuestion.objects.filter(answered=False).values_list("reason", flat=True))


def links():
    return sorted(Link.objects.values_list("academic__university", "profile__author_id"))
