"""A run's outcomes as a table: the gold standard's columns, then what was decided."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from matching.methods.problem import Outcome
from matching.models import Candidate
from matching.registry.universities import university_name
from matching.spreadsheets import save_table
from matching.workbooks import Rows

ADDED = ("probability", "predicted", "decision", "stage")
GOLD_COLUMNS = ("id", "name", "surname", "RF", "AD", "university", "AUID")


def write_outcomes(
    path: Path, header: Sequence[str], rows: Iterable[Sequence[str]], outcomes: Iterable[Outcome | Candidate]
) -> None:
    # An earlier output may serve as input: its outcome columns give way to the new ones.
    kept = [place for place, name in enumerate(header) if name not in ADDED]
    table: Rows = (
        [*(row[place] for place in kept), round(float(o.probability), 6), int(o.predicted), str(o.decision), o.stage]
        for row, o in zip(rows, outcomes, strict=True)
    )
    save_table(path, [*(header[place] for place in kept), *ADDED], table)


def write_run(path: Path, run_id: int) -> None:
    candidates = (
        Candidate.objects.filter(run=run_id).select_related("academic", "profile").defer("evidence").order_by("pk")
    )
    rows = (
        (a.uid, a.given, a.surname, a.field, a.discipline, university_name(a.university), profile.author_id)
        for a, profile in ((candidate.academic, candidate.profile) for candidate in candidates)
    )
    write_outcomes(path, GOLD_COLUMNS, rows, candidates)
