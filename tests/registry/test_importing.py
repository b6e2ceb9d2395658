import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from matching.errors import Refused
from matching.models import Academic, Doubt, Link, Position, RegistryId
from matching.registry import plan
from matching.registry.finding import add_academics, find_academics
from matching.registry.importing import preview
from matching.registry.pairs import read_pairs
from tests.registry.helpers import HEADER, careers, import_files, import_rows, links, questions, row, write
from tests.shared import shared

pytestmark = pytest.mark.django_db


def everything():
    return [list(model.objects.order_by("pk").values()) for model in (Academic, Position, RegistryId, Link)]


def command(*arguments):
    out = StringIO()
    call_command("import_registry", *map(str, arguments), stdout=out)
    return out.getvalue()


def test_the_command_stores_people_and_makes_their_ids_seeds(tmp_path):
    path = write(tmp_path / "a.csv", [HEADER, row(ids="11; A12 0000-0002-1825-0097"), row("NERI Eva"), row("NERI")])
    result = json.loads(command(path, "--year", 2023, "--json"))
    assert (result["rows"], result["academics"], result["seeds"]) == (3, 2, 2)
    assert [(bad["file"], bad["row"]) for bad in result["rejected"]] == [(str(path), 4)]
    ada = Academic.objects.get(given="Ada")
    assert (ada.university, ada.area, ada.field, ada.orcid) == ("pisa", "09", "09/E3", "0000-0002-1825-0097")
    assert set(ada.links.values_list("profile__source", "origin")) == {("scopus", "registry"), ("openalex", "registry")}
    assert ["SC 2015", "09/E3"] in ada.positions.get(year=2023).columns


def test_importing_twice_changes_nothing_and_namesakes_stay_two_people(tmp_path):
    import_rows(tmp_path, row(), row(ids="11"), row(field="06/B1"))
    before = everything()
    shouted = [cell.upper() for cell in row(field="06/B1")]
    assert import_rows(tmp_path, shouted, row(ids="11.0"), row())["academics"] == 3
    assert everything() == before
    assert not questions()


def test_ids_added_to_a_file_later_become_seeds_of_the_same_people(tmp_path):
    import_rows(tmp_path, row(ids="11"), row())
    result = import_rows(tmp_path, row(ids="12"), row(ids="11"))
    assert (result["academics"], result["seeds"], result["new_positions"]) == (2, 2, 0)
    assert Link.objects.values("academic").distinct().count() == 2


def test_a_ruined_id_is_reported_and_its_owner_kept(tmp_path):
    result = import_rows(tmp_path, row(ids="5.72E+10"))
    assert (result["academics"], result["seeds"], result["rejected"][0]["row"]) == (1, 0, 2)


def test_an_id_given_to_two_people_is_a_clash_and_no_seed(tmp_path):
    assert import_rows(tmp_path, row(ids="11"), row("NERI Eva", ids="11"))["seeds"] == 0
    assert Doubt.objects.filter(reason="clash").count() == 2


def test_what_the_tables_do_not_know_is_kept_and_reported(tmp_path):
    rows = [row(university="Atlantide", field="99/Z9"), row("NERI Eva", field="", ssd="FIS/01")]
    said = command(write(tmp_path / "a.csv", [HEADER, *rows]))
    assert set(Academic.objects.values_list("university", "field")) == {("Atlantide", "99/Z9"), ("pisa", "02/A1")}
    for part in ("university, kept as given: Atlantide", "code, kept as given: 99/Z9", "may be 02/B1: FIS/01"):
        assert part in said


def test_an_unknown_university_is_one_however_its_accent_was_saved(tmp_path):
    result = import_rows(tmp_path, row(university="Città Finta"), row("NERI Eva", university="Citta\u0300 Finta"))
    assert result["unknown_universities"] == {"Città Finta": 2}


@pytest.mark.parametrize("typed", ["Prama", "Universita di Pamra", "Univeristà di Parma"])
def test_a_mistyped_university_stores_nobody_but_a_new_one_is_kept(tmp_path, typed):
    path = write(tmp_path / "a.csv", [["Surname", "Name", "SSD"], ["Verdi", "Ada", "INF/01"]])
    with pytest.raises(CommandError, match="is it Università di Parma"):
        command(path, "--university", typed)
    assert "now 1 academics" in command(path, "--university", "Città Finta")


def test_labelled_pairs_are_no_registry_but_a_column_of_salary_steps_is_harmless(tmp_path):
    def people(*classes):
        rows = [["Verdi", "Ada", "INF/01", "PARMA", f"700000000{n}", label] for n, label in enumerate(classes)]
        return write(tmp_path / "a.csv", [["Cognome", "Nome", "SSD", "Ateneo", "AUID", "Classe"], *rows])

    with pytest.raises(CommandError, match="labelled pairs"):
        command(people("1", "0.0", "?"))
    assert not Academic.objects.exists()
    assert "3 seeds" in command(people("0", "1", "7"))


def test_a_file_without_universities_needs_to_be_told_one(tmp_path):
    path = write(tmp_path / "a.csv", [["Surname", "Name", "SSD", "Year"], ["Verdi", "Ada", "INF/01", "2021"]])
    seen = preview([[str(path), "a.csv"]])
    assert (seen["needs_university"], seen["undated"], seen["years"]) == (["a.csv"], [], [2021])
    assert seen["sample"][0]["field"] == "01/B1"
    with pytest.raises(CommandError, match="--university"):
        command(path)
    assert not Academic.objects.exists()
    command(path, "--university", "University of Padua")
    assert careers() == [[(2021, "padova")]]


def test_one_unreadable_file_stops_them_all(tmp_path):
    with pytest.raises(Refused, match=r"missing\.csv"):
        import_files(write(tmp_path / "a.csv", [HEADER, row()]), tmp_path / "missing.csv")
    assert not Academic.objects.exists()


def test_a_failure_while_storing_leaves_nothing_half_done(tmp_path, monkeypatch):
    import_rows(tmp_path, row(), year=2020)
    before = everything()

    def full_disk(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(plan, "refresh_links", full_disk)
    with pytest.raises(Refused, match="No space"):
        import_rows(tmp_path, row(role="Ordinario", ids="11"), row("NERI Eva"), year=2021)
    assert everything() == before
    assert not links()


@pytest.mark.parametrize(
    ("name", "rows", "seeds"),
    [
        ("registry/metallurgia_download.xls", 98, 0),
        ("registry/bioingegneria_2024.xlsx", 443, 0),
        ("registry/misure_old_layout.xlsx", 69, None),
        ("registry/parma_2024.csv", 1016, 0),
        ("registry/cattolica_medicine_with_ids.xlsx", 493, 566),
        ("link-benchmark/registry.csv", 3002, 1591),
    ],
)
def test_real_files_import_whole(name, rows, seeds):
    result = import_files(shared(f"data/{name}"), university="Parma")
    assert (result["rows"], result["academics"], result["rejected"]) == (rows, rows, [])
    assert seeds in (None, result["seeds"])
    assert not (result["unknown_universities"] or result["unknown_codes"] or result["rows_without_field"])


def gold(tmp_path, *people):
    header = ["id", "name", "surname", "RF", "university", "AUID"]
    rows = [[number, "ADA", "VERDI", *rest] for number, *rest in people]
    return read_pairs(write(tmp_path / "gold.csv", [header, *rows])).rows


def test_a_gold_row_means_the_academic_of_its_name_field_and_university(tmp_path):
    import_rows(tmp_path, row(), row(field="06/B1"), year=2020)
    import_rows(tmp_path, row(university="BARI"), year=2021)
    mover = Academic.objects.get(university="bari").pk
    pisa = "UNIVERSITÀ DI PISA"
    rows = gold(tmp_path, (1, "09/E3", pisa, 5), (1, "09/E3", pisa, 6), (2, "01/B1", pisa, 7), (3, "06/B1", "BARI", 8))
    assert find_academics(rows) == [mover, mover, None, None]


def test_a_gold_row_is_not_given_to_one_of_two_namesakes_by_chance(tmp_path):
    import_rows(tmp_path, row(role="Ordinario"), row(ids="11"))
    assert find_academics(gold(tmp_path, (1, "09/E3", "PISA", 5))) == [None]
    assert find_academics(gold(tmp_path, (1, "09/E3", "PISA", 11))) == [Academic.objects.get(role="Associato").pk]


def test_gold_rows_that_differ_only_in_their_id_are_added_as_two_people_once(tmp_path):
    import_rows(tmp_path, row(), year=2020)
    rows = gold(tmp_path, (157, "09/E3", "PISA", 5), (158, "09/E3", "PISA", 5))
    added = add_academics(rows)
    assert len(set(added)) == 2
    assert add_academics(rows) == added
    import_rows(tmp_path, row(), year=2021)
    assert Academic.objects.present().count() == 2
