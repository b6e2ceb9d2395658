import csv
import gzip
import json
from collections import defaultdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matching.registry.name_cells import split_name
from matching.registry.names import Fit, NameIndex, fit, fold
from matching.registry.pairs import read_pairs
from matching.registry.tables import BadRow
from tests.shared import shared

FITS = [
    ("Nicolo'", "CANTU'", "Nicolò", "Cantù", Fit.EXACT),
    ("Ada", "DE LUCA", "Ada", "Deluca", Fit.EXACT),
    ("Ada", "DE LUCA", "Ada De", "Luca", Fit.EXACT),
    ("Ada", "D'ANGELO", "Ada", "D’Angelo", Fit.EXACT),
    ("Gian Luca", "BERNI CANALE", "Gianluca", "Berni-Canale", Fit.EXACT),
    ("Ada", "BERNI CANALE", "Ada Berni", "Canale", Fit.EXACT),
    ("Jurgen", "MUELLER", "J.", "Müller", Fit.INITIALS),
    ("Ada", "VERDI", "", "Ada Verdi", Fit.EXACT),
    ("Anna Maria", "VERDI", "Anna", "Verdi", Fit.FIRST_NAME),
    ("Anna", "VERDI", "Anna M.", "Verdi", Fit.FIRST_NAME),
    ("Gianluca", "VERDI", "Gian L.", "Verdi", Fit.FIRST_NAME),
    ("Emilio Dario G.", "VERDI", "Emilio Giulio", "Verdi", Fit.FIRST_NAME),
    ("Ada", "VERDI", "Verdi", "Ada", Fit.SWAPPED),
    ("Ada", "BERNI CANALE", "Ada", "Canale", Fit.PART_OF_SURNAME),
    ("Ada", "VERDI", "Ada", "Verdi-Smith", Fit.PART_OF_SURNAME),
    ("Anna Maria", "VERDI", "A.M.", "Verdi", Fit.INITIALS),
    ("Anna Maria", "VERDI", "AM", "Verdi", Fit.INITIALS),
    ("Anna Maria", "VERDI", "Maria", "Verdi", Fit.LOOSE),
    ("Ada", "BERNI CANALE", "A.", "Berni", Fit.LOOSE),
    ("Maria Grazia", "VERDI", "Maria Luisa", "Verdi", Fit.NONE),
    ("Maria Grazia", "VERDI", "M.L.", "Verdi", Fit.NONE),
    ("Maria", "VERDI", "Mariano", "Verdi", Fit.NONE),
    ("Maria", "NOVELLI", "Mariano", "Velli", Fit.NONE),
    ("Ada", "DE LUCA", "Ada", "Luca", Fit.NONE),
    ("Ada", "DE LUCA", "Ada", "De Rosa", Fit.NONE),
    ("Ada", "VERDI", "B.", "Verdi", Fit.NONE),
    ("Ada", "VERDI", "", "Verdi", Fit.NONE),
    ("", "", "", "", Fit.NONE),
]


@pytest.mark.parametrize("case", FITS, ids=str)
def test_a_printed_name_fits_as_well_as_it_should(case):
    assert fit(*case[:4]) == case[4]
    assert NameIndex([case[:2]]).find(*case[2:4]) == ([(0, case[4])] if case[4] else [])


words = st.sampled_from(["Anna", "Maria", "Annamaria", "A.", "M.", "AM", "De", "Luca", "DeLuca", "Müller", "MUELLER"])
halves = st.lists(words, min_size=1, max_size=3).map(" ".join)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.tuples(halves, halves), max_size=8), halves | st.text(max_size=4), halves)
def test_the_index_finds_what_comparing_with_everyone_would(names, printed_given, printed_surname):
    fits = [(place, fit(*name, printed_given, printed_surname)) for place, name in enumerate(names)]
    assert NameIndex(names).find(printed_given, printed_surname) == [found for found in fits if found[1]]


@pytest.mark.parametrize(
    ("cell", "column", "name"),
    [
        ("DAL PALU'\xa0Anna Maria", "surname_first", ("Anna Maria", "DAL PALU'")),
        ("DAL PALU' Anna M.", "surname_first", ("Anna M.", "DAL PALU'")),
        ("BERNI\xa0CANALE\xa0Ada", "surname_first", ("Ada", "BERNI CANALE")),
        ("berni canale\xa0anna maria", "surname_first", ("anna maria", "berni canale")),
        ("de LUCA M. Ada", "surname_first", ("M. Ada", "de LUCA")),
        ("Ada McLEOD", "full_name", ("Ada", "McLEOD")),
        ("Berni Canale, Ada", "full_name", ("Ada", "Berni Canale")),
        ("DE LUCA ADA", "surname_first", ("ADA", "DE LUCA")),
        ("Ada Verdi", "given_first", ("Ada", "Verdi")),
    ],
)
def test_a_name_in_one_cell_is_split(cell, column, name):
    assert split_name(cell, column) == name


@pytest.mark.parametrize("cell", ["BERNI CANALE ADA", "Verdi Anna Maria", "VERDI", "DE LUCA", "VERDI ADA G."])
def test_a_name_with_several_readings_or_none_is_not_guessed(cell):
    with pytest.raises(BadRow, match="cannot tell"):
        split_name(cell)


def test_the_benchmarks_right_pairs_are_among_few_candidates():
    folder = shared("data/link-benchmark")
    with (folder / "registry.csv").open(encoding="utf-8") as file:
        names = [split_name(row["Cognome e Nome"]) for row in csv.DictReader(file)]
    with gzip.open(folder / "papers.jsonl.gz") as file:
        printed = {(a["id"], a["given"], a["surname"]) for line in file for a in json.loads(line)["authors"]}
    index, found, candidates = NameIndex(names), defaultdict(set), set()
    for profile, given_names, surname in printed:
        for place, _ in index.find(given_names or "", surname or ""):
            found[tuple(map(fold, names[place]))].add(profile)
            candidates.add((place, profile))
    right = [row for row in read_pairs(folder / "pairs.tsv").rows if row.label]
    assert sum(row.profile in found[fold(row.given), fold(row.surname)] for row in right) >= 0.995 * len(right)
    assert len(candidates) < 3 * len(names)
