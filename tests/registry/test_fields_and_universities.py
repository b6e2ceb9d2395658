import csv

import pytest

from matching.registry.data import rows_of
from matching.registry.fields import AREAS, FIELDS, area_of, disciplines_of, group_of, name_of, resolve
from matching.registry.pairs import read_pairs
from matching.registry.universities import (
    UNIVERSITIES,
    is_known,
    universities_at,
    universities_in,
    university_key,
    university_name,
)
from tests.shared import shared


def decree(name):
    with shared(f"data/taxonomy/{name}").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_the_codes_of_2015_are_the_decrees():
    rows = decree("fields_2015.csv")
    codes = {row[level] for row in rows for level in ("area", "group", "field", "discipline")}
    assert {row["code"] for row in rows_of("codes_2015")} == codes
    assert (len(AREAS), len(FIELDS)) == (14, 190)
    for row in rows:
        assert (area_of(row["field"]), group_of(row["field"])) == (row["area"], row["group"])
        assert row["discipline"] in disciplines_of(row["field"])


def test_the_codes_of_2024_are_the_decrees():
    rows = decree("ssd_2015_to_2024.csv")
    ours = {(old, row["code"], row["group"]) for row in rows_of("codes_2024") for old in row["succeeds"].split()}
    assert ours == {(row["ssd_2015"], row["ssd_2024"], row["gsd_2024"]) for row in rows}
    for row in rows:
        assert resolve(discipline_2024=row["ssd_2024"]).field in (row["only_if_sc_2015"] or FIELDS)


def test_every_kind_of_code_has_a_name():
    assert [name_of(code) for code in ("01", "05/I2", "MAT/02", "09/IBIO-01", "MATH-02/A", "99/Z9")] == [
        *("Mathematics and informatics", "Microbiology", "Algebra", "Bioengineering", "Algebra", "99/Z9")
    ]
    assert name_of("09/E3", "it") == "Elettronica"


@pytest.mark.parametrize(
    ("codes", "field", "alternatives"),
    [
        ({"field": "9/e3"}, "09/E3", ()),
        ({"field": "09/E3 - Elettronica", "discipline": "MED/09"}, "09/E3", ()),
        ({"discipline": "ing inf 5"}, "09/H1", ()),
        ({"discipline": "IBIO-01/A"}, "09/G2", ()),
        ({"group_2024": "IBIO-01"}, "09/G2", ()),
        ({"discipline": "FIS/01"}, "02/A1", ("02/B1",)),
        ({"discipline": "FIS/01", "discipline_2024": "PHYS-03/A"}, "02/B1", ()),
        ({"discipline": "FIS/01", "field": "02/B1"}, "02/B1", ()),
        ({"discipline": "FIS/07", "field": "02/B3"}, "02/D1", ()),
        ({}, "", ()),
    ],
)
def test_a_rows_codes_give_its_field_and_say_when_it_is_not_certain(codes, field, alternatives):
    resolved = resolve(**codes)
    assert (resolved.field, resolved.alternatives) == (field, alternatives)


def test_unknown_codes_are_kept():
    assert resolve("99/Z9", "XYZ/01") == ("99/Z9", "XYZ/01", (), ("99/Z9", "XYZ/01"))


def test_every_name_in_the_table_leads_to_its_own_university():
    for university in UNIVERSITIES:
        assert university_key(university.key) == university.key
        for name in (university.name, university.name_en, *university.other_names):
            assert (university_key(name), universities_in(name)) == (university.key, {university.key})


def test_the_registrys_and_the_gold_standards_spellings_are_known():
    spellings = shared("data/taxonomy/university_spellings.txt").read_text(encoding="utf-8").splitlines()
    keys = set(map(university_key, spellings))
    assert len(keys) == len(spellings)
    keys |= {university_key(row.university) for row in read_pairs(shared("data/gold/lead_606.tsv")).rows}
    assert all(map(is_known, keys))


@pytest.mark.parametrize("name", ["Università di Atlantide", "Nuova Università di Milano", "Università di Roma", ""])
def test_an_unknown_university_is_kept_and_not_taken_for_its_neighbour(name):
    assert university_name(university_key(f" {name} ")) == name
    assert not is_known(university_key(name))


@pytest.mark.parametrize(
    ("affiliation", "keys"),
    [
        ("Politecnico di Milano", {"milano-politecnico"}),
        ("Dept. of Physics, Univ. of Milan, Italy", {"milano"}),
        ("Università degli Studi di Milano - Bicocca", {"milano-bicocca"}),
        ("Bocconi University, Milan", {"milano-bocconi"}),
        ("Tor Vergata University of Rome", {"roma-tor-vergata"}),
        ("Second University of Naples", {"campania"}),
        ("University of Naples “Parthenope”", {"napoli-parthenope"}),
        ("Padua University and Politecnico di Torino", {"padova", "torino-politecnico"}),
        ("Some Other University, Milan", set()),
        ("INFN, Sezione di Pisa", set()),
        ("Catholic University of Louvain", set()),
    ],
)
def test_an_affiliation_names_the_universities_in_it(affiliation, keys):
    assert universities_in(affiliation) == keys


def test_a_city_has_its_universities_in_either_language():
    assert universities_at("Turin") == universities_at("TORINO") == {"torino", "torino-politecnico"}
    assert universities_at("Povo (TN)") == {"trento"}
    assert not universities_at("Paris") | universities_at("")
