import csv
import io
import re

import pytest

from matching.errors import Refused
from matching.sources.cited_text import reference_keys
from matching.sources.files import read_papers
from matching.sources.paper import Paper
from tests.shared import shared

PLACE = "Dipartimento di Fisica, Università di Parma, Parma, 43124, Italy"
COMMON = {"Title": "Perché il mare è blu", "Year": "2021", "Affiliations": PLACE, "EID": "2-s2.0-85001"}
NEW = COMMON | {
    "Authors": "De Neri U.; Calò A.M.",
    "Author full names": "De Neri, Ugo (701); Calò, Anna Maria (702)",
    "Author(s) ID": "701; 702",
    "Authors with affiliations": f"De Neri U., {PLACE}; Calò A.M.",
    "Abstract": "[No abstract available]",
    "Author Keywords": "sea; H<inf>2</inf>O",
    "References": "Blu G.; Verdi A.-M., On waves; a study, Acta Maris, 12, 3, pp. 1-9, (2017); Neri U., Tides, (1999)",
}
MIDDLE = NEW | {"References": NEW["References"].replace("G.; V", "G., V")}
OLD = COMMON | {
    "Authors": "De Neri U., Calò A.M.",
    "Author(s) ID": "701;702;",
    "References": "Blu, G., Verdi, A.-M., On waves; a study (2017) Acta Maris, 12 (3), pp. 1-9; Neri, U., (1999) Tides",
}
OLDEST = {name: cell for name, cell in OLD.items() if name != "Author(s) ID"}


def export(*rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([rows[0].keys(), *(row.values() for row in rows)])
    return text.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8-sig", **options):
        (tmp_path / "file").write_bytes(text.encode(encoding))
        return list(read_papers(tmp_path / "file", "export", **options))

    return read


def test_an_export_gives_names_ids_places_and_references_of_their_own_namespace(read):
    (paper,) = read(export(NEW))
    assert (paper.id, paper.year, paper.abstract, paper.keywords) == ("85001", 2021, None, ("sea", "H2O"))
    assert [(one.id, one.given, one.surname) for one in paper.authors] == [
        ("701", "Ugo", "De Neri"),
        ("702", "Anna Maria", "Calò"),
    ]
    assert [[place.city for place in one.affiliations] for one in paper.authors] == [["Parma"], []]
    assert (len(paper.references), paper.reference_source) == (2, "text")


def test_every_generation_gives_the_same_paper_and_the_same_references(read):
    papers = [read(export(row))[0] for row in (NEW, MIDDLE, OLD, OLDEST)]
    assert len({(paper.id, paper.references, tuple(one.surname for one in paper.authors)) for paper in papers}) == 1
    assert [[one.id for one in paper.authors] for paper in papers] == [["701", "702"]] * 3 + [[None, None]]


@pytest.mark.parametrize(
    ("delimiter", "encoding", "above"),
    [(";", "cp1252", ""), ("\t", "utf-16", ""), (",", "utf-8", "Papers of 2021\r\n\r\n"), (";", "utf-8", "sep=;\r\n")],
)
def test_an_export_that_excel_saved_again_gives_the_same_papers(read, delimiter, encoding, above):
    shouting = {name.upper(): cell for name, cell in NEW.items()}
    assert read(above + export(shouting, delimiter=delimiter) + "\r\n", encoding) == read(export(NEW))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"Extra": "x"}, "8 cells under 7"),
        ({"Authors": "Neri U.", "Author(s) ID": "5.72E+10"}, "spreadsheet"),
        ({"Author(s) ID": "701;702;703;"}, "2 authors but 3"),
        ({"EID": ""}, "no EID"),
    ],
)
def test_a_row_that_could_credit_the_wrong_person_is_rejected(read, changes, cause):
    good, bad = read(export(OLD, OLD | changes))
    assert isinstance(good, Paper) and bad["row"] == 3 and cause in bad["reason"]


def test_a_suffix_is_not_another_author(read):
    (paper,) = read(export(OLD | {"Authors": "De Neri U., Jr., Calò A.M."}))
    assert [(one.id, one.surname) for one in paper.authors] == [("701", "De Neri"), ("702", "Calò")]


def test_an_export_without_ids_or_cut_off_inside_a_cell_is_refused(read):
    with pytest.raises(Refused, match="no EID column"):
        read(export({"Authors": "Neri U.", "Title": "Tides"}))
    with pytest.raises(Refused, match="cut off"):
        read(export(NEW)[:-30])


def test_references_cut_for_excel_bring_a_warning_and_longer_ones_are_read(read):
    warnings = []
    cells = ["; ".join(f"Neri U., Tides {n:05}, (1999)" for n in range(count)) for count in (1080, 6000)]
    papers = read(export(*(NEW | {"References": cell} for cell in cells)), warn=warnings.append)
    assert [len(paper.references) for paper in papers] == [1080, 6000]
    assert len(warnings) == 1 and "row 2" in warnings[0]


def test_an_undated_reference_does_not_swallow_the_next():
    assert len(reference_keys("Blu G.; Neri U., Tide tables; Verdi A., Waves, (2001); Blu G., In press")) == 3


@pytest.mark.parametrize(
    ("name", "papers", "rejected"),
    [
        ("2016_no_author_ids", 5, 0),
        ("2022_old_interface_ragged", 1, 3),
        ("2025_feb", 6, 0),
        ("2025_jul_near_excel_limit", 2, 0),
        ("2026_semicolon_refs", 5, 0),
    ],
)
def test_recorded_exports_are_read_with_about_one_reference_for_each_year_cited(name, papers, rejected):
    path = shared(f"data/services/scopus_csv/{name}.csv")
    found = list(read_papers(path, name))
    assert (sum(isinstance(one, Paper) for one in found), len(found)) == (papers, papers + rejected)
    with path.open(encoding="utf-8-sig", newline="") as file:
        for one, row in zip(found, csv.DictReader(file), strict=True):
            if isinstance(one, Paper):
                assert [a.id for a in one.authors if a.id] == re.findall(r"\d+", row.get("Author(s) ID", ""))
                dated = len(re.findall(r"\(\d{4}\)", row["References"]))
                assert len(one.references) == pytest.approx(dated, rel=0.1, abs=2)
