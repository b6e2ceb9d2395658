import io
import json
import zipfile

import openpyxl
import pytest
from django.core.management import CommandError
from frictionless import validate
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from annotation.gold.exports import FORMATS
from annotation.models import Release
from matching.links import Settled
from matching.spreadsheets import table_bytes
from tests.gold.helpers import ADA, HEADER, PAIRS, UGO, answer, columns, content, imported, read_rows, write_table
from tests.invented import academic
from tests.processes import lead
from tests.shared import shared

pytestmark = pytest.mark.django_db


@pytest.fixture
def varied(curator, colleague, tmp_path):
    """A release with every kind of answer, over a parent that it overrides."""
    curator.first_name = "Nomevero"
    imported(tmp_path, "--citation", "Invented Authors (2024). An invented set.")
    odd = academic('=SUM(A1) "Zoë"', "D'ÀNGELO, JR", field="", university="@Unknown <Institute>")
    answer(curator, odd, {"0071": "mixed", "72": Settled("some", ("p 2", "p1")), "73": "no", "9003": "yes"})
    answer(colleague, odd, {"73": "no"}, purpose="second")
    options = "--licence", "CC-BY-4.0", "--creator", "An Invented Office", "--notes", "For a test."
    return lead("release", "Città 1.0", "--extends", "first", *options)


@pytest.mark.parametrize("extension", FORMATS)
def test_export_then_import_gives_the_same_labels(varied, tmp_path, extension):
    lead("export_gold", varied["name"], "--out", out := tmp_path / f"out{extension}")
    again = lead("import_gold", out, "--name", "again")
    assert (again["rejected"], again["labels"], again["sha256"]) == ([], 6, varied["sha256"])
    assert lead("compare_releases", varied["name"], "again")["differences"] == []


def test_a_mixed_profile_has_no_class_and_a_partial_answer_carries_its_papers(varied):
    assert columns(varied["name"], "AUID", "class", "answer", "papers")[2:4] == [
        ("0071", "", "mixed", ""),
        ("72", "", "some", '["p 2","p1"]'),
    ]
    line = json.loads(content(varied["name"], ".jsonl").splitlines()[3])
    assert (line["AUID"], line["class"], line["papers"]) == ("72", None, ["p 2", "p1"])


def test_ids_stay_text_and_no_cell_becomes_a_formula(varied):
    sheet = openpyxl.load_workbook(io.BytesIO(content(varied["name"], ".xlsx"))).active
    assert [(sheet[cell].value, sheet[cell].data_type) for cell in ("B4", "G4", "H2")] == [
        ('=SUM(A1) "Zoë"', "s"),
        ("0071", "s"),
        (1, "n"),
    ]
    assert columns(varied["name"], "name", "university")[2] == ('\'=SUM(A1) "Zoë"', "'@Unknown <Institute>")


@given(st.lists(st.text(min_size=1) | st.sampled_from(["_x000A_", " a\r\n", "\x01"]), min_size=1, max_size=30))
def test_a_workbook_gives_back_any_text(row):
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(b"".join(table_bytes(".xlsx", row, []))))
    readable = [[cell.replace("\ufffe", "_xFFFE_").replace("\uffff", "_xFFFF_") for cell in row]]
    assert workbook.get_sheet_by_index(0, load_merged_cells=False).to_python() in ([row], readable)


def test_delimited_text_defuses_formulas_and_nothing_else():
    row = ["=1", "+A1", "-1+A1", "@x", "a\r=1", "-", "-1,5", -1]
    assert b"".join(table_bytes(".tsv", row, [])) == b"'=1\t'+A1\t'-1+A1\t'@x\t\"a\r=1\"\t-\t-1,5\t-1\n"


def test_a_list_of_papers_too_long_for_a_cell_is_refused_and_not_cut(curator, tmp_path):
    answer(curator, academic(), {"1": Settled("some", tuple(str(85_000_000_000 + n) for n in range(3000)))})
    lead("release", "v1")
    with pytest.raises(CommandError, match="choose TSV or CSV"):
        lead("export_gold", "v1", "--out", tmp_path / "out.xlsx")
    assert not (tmp_path / "out.xlsx").exists()


@pytest.mark.parametrize("name", ["Città 1.0", "first"])
def test_frictionless_validates_the_package(varied, tmp_path, name):
    zipfile.ZipFile(io.BytesIO(content(name, ".zip"))).extractall(tmp_path / "package")
    report = validate(tmp_path / "package" / "datapackage.json")
    assert report.valid, report.flatten(["message"])
    assert report.tasks[0].stats["rows"] == Release.objects.get(name=name).size


def test_the_package_credits_creators_and_parent_and_names_no_curator(varied):
    package = zipfile.ZipFile(io.BytesIO(content(varied["name"], ".zip")))
    datasheet = package.read("DATASHEET.md").decode()
    for part in (
        "Creators: An Invented Office",
        "Licence: CC-BY-4.0",
        "Invented Authors (2024)",
        "| 09 Industrial and information engineering | 1 | 2 | 1 |",
        "They agreed on 1",
        varied["sha256"],
    ):
        assert part.lower() in datasheet.lower()
    assert b"9003,scopus,yes,,owner" in package.read("overrides.csv")
    assert not any(b"Nomevero" in package.read(name) for name in package.namelist())
    assert b"Nomevero" in content(varied["name"], real_names=True)


def test_the_papers_gold_standard_comes_back_as_given(tmp_path):
    original = shared("data/gold/lead_606.tsv")
    result = lead("import_gold", original, "--name", "paper", "--adopt")
    assert [result[count] for count in ("labels", "right", "academics", "adopted")] == [606, 394, 303, 606]
    lead("export_gold", "paper", "--out", out := tmp_path / "out.tsv")
    lines = [line.split("\t")[:8] for line in out.read_text("utf-8").splitlines()]
    assert lines == [line.split("\t") for line in original.read_text("utf-8").splitlines()]
    assert lead("release", "extended", "--extends", "paper")["sha256"] == result["sha256"]


def test_the_papers_other_header_has_no_ids_so_academics_are_numbered(tmp_path):
    header = ("first_name", "last_name", "RF", "AD", "university", "auid", "correct")
    file = write_table(tmp_path / "table3.tsv", [row[1:] for row in PAIRS], header)
    assert lead("import_gold", file, "--name", "other")["sha256"] == imported(tmp_path)["sha256"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_an_offices_own_file_gives_the_same_labels(tmp_path, encoding):
    lines = [
        "Verifiche 2024;;;;;;",
        "",
        "ID;Cognome e Nome;S.C.;s.s.d.;ATENEO;Scopus ID;Corretto",
        "1,0;INVENTATA, ADA;09/E3;ING-INF/01;UNIVERSITÀ DI BOLOGNA;9001.0;Sì",
        ";;;;;;",
        "1;INVENTATA, ADA;09/e3;ING-INF/01;UNIVERSITÀ DI BOLOGNA;https://www.scopus.com/authid/detail.uri?authorId=9002;0",
        "2;FITTIZIO UGO;;BIO/10; UNIVERSITÀ DI BARI ;9003;VERO",
    ]
    (path := tmp_path / "ufficio.csv").write_bytes("\r\n".join(lines).encode(encoding))
    result = lead("import_gold", path, "--name", "office")
    assert (result["rejected"], result["sha256"]) == ([], imported(tmp_path)["sha256"])


def test_bad_rows_are_listed_and_the_rest_stored(tmp_path):
    rows = [
        (*ADA, "A5000000001", "1", "", ""),
        (*ADA, "2", "", "", ""),
        (*ADA, "3", "1", "no", ""),
        (*ADA, "4", "", "some", "p1"),
        (*UGO, "5", "maybe", "", ""),
    ]
    result = lead("import_gold", write_table(tmp_path / "g.tsv", rows, (*HEADER, "answer", "papers")), "--name", "g")
    assert [row["row"] for row in result["rejected"]] == [3, 4, 5, 6]
    assert [(row["AUID"], row["source"]) for row in read_rows(content("g"))] == [("A5000000001", "openalex")]


def test_a_bad_json_line_is_listed_by_its_own_number(tmp_path):
    imported(tmp_path)
    first, second, _ = content("first", ".jsonl").splitlines()
    (path := tmp_path / "g.jsonl").write_bytes(b"\n".join([first, b"{cut", b"", second.replace(b"9002", b"")]))
    result = lead("import_gold", path, "--name", "g")
    assert (result["labels"], [row["row"] for row in result["rejected"]]) == (1, [2, 4])


def test_files_without_labels_store_nothing(tmp_path):
    machine = write_table(tmp_path / "run.tsv", PAIRS, (*HEADER[:7], "predicted"))
    (archive := tmp_path / "other.zip").write_bytes(b"not a zip")
    for path, cause in ((machine, "no label"), (archive, "labels.csv"), (tmp_path / "absent.jsonl", "absent")):
        with pytest.raises(CommandError, match=cause):
            lead("import_gold", path, "--name", "g")
    assert not Release.objects.exists()
