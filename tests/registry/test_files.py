"""Tables, ids and gold files, as offices save them."""

import zipfile
from contextlib import suppress

import pytest
import xlsxwriter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from matching.errors import Refused
from matching.registry import grids
from matching.registry.ids import author_ids
from matching.registry.pairs import read_pairs
from tests.registry.helpers import write
from tests.shared import shared

HEADER = ["id", "name", "surname", "RF", "AD", "university", "AUID", "class"]
ROWS = [
    ["1", "NICOLÒ", "D’ARCO", "09/E3", "ING-INF/01", "UNIVERSITÀ DI PISA", "7000000123", "1"],
    ["2", "ADA", "VERDI", "01/B1", "INF/01", 'ROMA "Tor Vergata"', "57000000456", "0"],
]


def workbook(path, *sheets):
    with xlsxwriter.Workbook(path, {"strings_to_numbers": True}) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for number, cells in enumerate(rows):
                sheet.write_row(number, 0, cells)
    return path


def download(path, rows):
    """Like CercaUniversità's: entities, and rows that are never closed."""
    body = "".join("<tr>" + "".join(f"<td><span>{cell}</span></td>" for cell in cells) for cells in rows)
    path.write_bytes(f"<!-- -->\n<table>{body}<br/></table>".encode("ascii", "xmlcharrefreplace"))
    return path


SAVED = {
    "italian excel": lambda path, rows: write(path, rows, "cp1252", delimiter=";"),
    "unicode text": lambda path, rows: write(path, rows, "utf-16", delimiter="\t"),
    "byte order mark": lambda path, rows: write(path, rows, "utf-8-sig"),
    "old line ends": lambda path, rows: write(path, rows, lineterminator="\r"),
    "title and blanks": lambda path, rows: write(path, [["Elenco; 2024"], [], rows[0], [""] * 8, *rows[1:], rows[0]]),
    "second sheet": lambda path, rows: workbook(path, [["Note"]], [[], ["Elenco"], *rows]),
    "download": download,
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_file_gives_the_same_rows_however_it_was_saved(tmp_path, save):
    pairs = read_pairs(save(tmp_path / "pairs.xls", [HEADER, *ROWS]))
    assert (pairs.header, [row.cells for row in pairs.rows], pairs.rejected) == (HEADER, ROWS, [])
    assert [(row.profile, row.label) for row in pairs.rows] == [("7000000123", True), ("57000000456", False)]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("name", ["NICOLÒ", "Nicolò", "Zoë", "ÀDA"])
def test_one_accent_deep_in_a_long_file_is_read_right(tmp_path, encoding, name):
    rows = [HEADER, *[ROWS[1]] * 777, ["3", name, *ROWS[1][2:]], *[ROWS[1]] * 500]
    assert read_pairs(write(tmp_path / "pairs.csv", rows, encoding)).rows[777].given == name


def test_the_papers_other_header_and_a_file_without_labels_are_read(tmp_path):
    header = ["first_name", "last_name", "RF", "AD", "university", "auid", "correct"]
    (row,) = read_pairs(write(tmp_path / "a.csv", [header, ROWS[1][1:]])).rows
    assert (row.id, row.given, row.surname, row.field, row.label) == ("", "ADA", "VERDI", "01/B1", False)
    (row,) = read_pairs(
        write(tmp_path / "b.csv", [["COGNOME E NOME", "ssd", "Id Scopus"], ["VERDI Ada", "INF/01", 7]])
    ).rows
    assert (row.given, row.surname, row.field, row.label) == ("Ada", "VERDI", "01/B1", None)


def test_several_ids_in_a_cell_are_several_pairs(tmp_path):
    pairs = read_pairs(write(tmp_path / "a.csv", [HEADER, [*ROWS[1][:6], "11; 12", "VERO"]]))
    assert [(row.profile, row.cells[6], row.label) for row in pairs.rows] == [("11", "11", True), ("12", "12", True)]


def test_bad_rows_are_listed_with_their_number_and_cause(tmp_path):
    start = ROWS[1][:6]
    bad = [[*start, "5.72E+10", 1], [*start, 7, "maybe"], [*start, "", 1], [*ROWS[1], "x"], [3, "", *ROWS[1][2:]]]
    pairs = read_pairs(write(tmp_path / "a.csv", [["Title"], HEADER, *bad, ROWS[0]]), labelled=True)
    assert [row.number for row in pairs.rows] == [8]
    causes = ["lost digits", "neither 1 nor 0", "no profile id", "9 cells", "no given name"]
    for number, (rejected, cause) in enumerate(zip(pairs.rejected, causes, strict=True), 3):
        assert (rejected["file"], rejected["row"], cause in rejected["reason"]) == ("a.csv", number, True)


def test_a_rounded_id_in_a_workbook_is_reported(tmp_path):
    pairs = read_pairs(workbook(tmp_path / "a.xlsx", [HEADER, [*ROWS[1][:6], 5.72e10, 1]]))
    assert not pairs.rows
    assert "lost digits" in pairs.rejected[0]["reason"]


def test_the_papers_gold_standard_is_read_whole():
    rows = read_pairs(shared("data/gold/lead_606.tsv")).rows
    assert (len(rows), sum(row.label for row in rows), len({row.id for row in rows})) == (606, 394, 303)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (bytes(range(256)), "neither a workbook nor text"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"\xd0\xcf\x11\xe0 cut short", "damaged"),
        (b"a,b\n1,2\n", "header with a name"),
        (b"<table><tr><td>name<td>surname", "cut short"),
        (b'name,surname,RF,AUID\n"Ada,Verdi,01/B1,1\nEva,Neri,01/B1,2\n', "row 2 opens a quotation mark"),
        (b"name,surname,RF,AUID\n" + b"x" * 100_001, "line 2 is longer than"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(tmp_path, content, cause):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(Refused, match=f"a.csv: .*{cause}"):
        read_pairs(tmp_path / "a.csv")


@pytest.mark.parametrize(("limit", "cause"), [("MAX_FILE_BYTES", "larger than"), ("MAX_UNPACKED_BYTES", "unpacks to")])
def test_a_workbook_past_a_limit_of_size_is_refused(tmp_path, monkeypatch, limit, cause):
    monkeypatch.setattr(grids, limit, 1000)
    with pytest.raises(Refused, match=cause):
        read_pairs(workbook(tmp_path / "a.xlsx", [HEADER, *ROWS]))


def test_a_stray_cell_in_the_far_corner_is_refused_before_it_fills_memory(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, HEADER)
        sheet.write("XFD1048576", "x")
    with pytest.raises(Refused, match="past the limits"):
        read_pairs(tmp_path / "a.xlsx")


def test_an_archive_that_is_no_workbook_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.csv", "name,surname")
    with pytest.raises(Refused, match="another kind of archive"):
        read_pairs(tmp_path / "a.zip")


@settings(
    derandomize=True, max_examples=100, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(st.text(st.sampled_from('ab1 ,;"\n\r\t\xa0.<') | st.characters(codec="utf-8"), max_size=60))
def test_any_text_under_a_header_gives_rows_of_its_width_or_a_refusal(tmp_path, text):
    (tmp_path / "a.csv").write_bytes(f"Cognome e Nome,RF,AUID\n{text}".encode())
    with suppress(Refused):
        assert all(len(row.cells) == 3 and row.profile for row in read_pairs(tmp_path / "a.csv").rows)


@pytest.mark.parametrize(
    "cell",
    [
        *("7000000123", "7000000123.0", "7000000123,00", "7.000.000.123", "7 000 000 123", "7.000000123E+09"),
        *('="7000000123"', "'7000000123", "Scopus ID: 7000000123", "AU-ID(7000000123)", "9-s2.0-7000000123"),
        *("https://www.scopus.com/authid/detail.uri?authorId=7000000123&origin=x", "7000000123; 7000000123"),
    ],
)
def test_an_id_is_found_however_it_is_written(cell):
    assert author_ids(cell) == ((("scopus", "7000000123"),), (), ())


def test_ids_of_all_kinds_may_share_a_cell():
    found = author_ids("7000000123,7000000124 e https://openalex.org/a501 / https://orcid.org/0000-0002-1825-0097")
    profiles = (("scopus", "7000000123"), ("scopus", "7000000124"), ("openalex", "A501"))
    assert found == (profiles, ("0000-0002-1825-0097",), ())


@pytest.mark.parametrize("cell", ["5.72E+10", "5,72089E+10", "6E+10", "70001.5", "boh", "0000-0002-1825-0098"])
def test_a_ruined_id_is_reported_and_never_guessed(cell):
    profiles, orcids, (problem,) = author_ids(cell)
    assert not profiles + orcids
    assert cell in problem


def test_a_remark_among_real_ids_is_no_profile_and_an_odd_label_matters_only_where_labels_do(tmp_path):
    def profiles(*ids):
        rows = [[*ROWS[1][:6], author_id, "?"] for author_id in ids]
        return [row.profile for row in read_pairs(write(tmp_path / "a.csv", [HEADER, *rows])).rows]

    assert profiles("7004367821", "assente", "a5000000001") == ["7004367821", "A5000000001"]
    assert profiles("main", "a1") == ["main", "a1"]
