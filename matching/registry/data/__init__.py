"""The product's own tables. The codes and their names are those of decrees DM 855/2015 and DM 639/2024."""

import csv
from importlib.resources import files


def rows_of(table: str) -> list[dict[str, str]]:
    lines = files(__name__).joinpath(f"{table}.tsv").read_text(encoding="utf-8").splitlines()
    return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
