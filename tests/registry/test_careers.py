from itertools import permutations

import pytest
from django.db import transaction

from matching.errors import Refused
from matching.links import refresh_links
from matching.models import Academic, Candidate, CareerQuestion, Job, Position, Run
from matching.profiles import profile_ids
from matching.registry import importing
from matching.registry.corrections import keep_apart, merge_academics, split_academic
from tests.registry.helpers import careers, import_rows, links, questions, row

pytestmark = pytest.mark.django_db

PISA, BARI, UDINE = (row(university=name) for name in ("PISA", "BARI", "UDINE"))
# Lists by year, the careers that they make, and the questions left.
STORIES = {
    "promotion, move and recoding": (
        [(1, [row(role="Ricercatore")]), (2, [BARI]), (3, [row("VERDI ADA", "BARI", "", ssd_2024="IINF-01/A")])],
        [[(1, "pisa"), (2, "bari"), (3, "bari")]],
        [],
    ),
    "a namesake who stayed shows that there was no move": (
        [(1, [PISA]), (2, [BARI]), (2, [PISA])],
        [[(1, "pisa"), (2, "pisa")], [(2, "bari")]],
        [],
    ),
    "either of two namesakes may have moved": (
        [(1, [PISA]), (1, [BARI]), (2, [UDINE])],
        [[(1, "bari")], [(1, "pisa")], [(2, "udine")]],
        ["same_field", "same_field"],
    ),
    "an id says which of them moved": (
        [(1, [row(ids="11"), BARI]), (2, [row(university="UDINE", ids="11")])],
        [[(1, "bari")], [(1, "pisa"), (2, "udine")]],
        [],
    ),
    "identical namesakes stay two through the years": (
        [(1, [PISA, PISA]), (2, [PISA, PISA])],
        [[(1, "pisa"), (2, "pisa")]] * 2,
        [],
    ),
    "nobody is demoted": (
        [(1, [row(role="Ordinario")]), (2, [row(role="Ricercatore", university="BARI")])],
        [[(1, "pisa")], [(2, "bari")]],
        ["same_field"],
    ),
    "two namesakes who may both have been promoted": (
        [(1, [row(role="Ricercatore"), PISA]), (2, [PISA, row(role="Ordinario")])],
        [[(1, "pisa")], [(1, "pisa"), (2, "pisa")], [(2, "pisa")]],
        ["same_field"],
    ),
    "different ids put a move in doubt": (
        [(1, [row(ids="11")]), (2, [row(university="BARI", ids="12")])],
        [[(1, "pisa")], [(2, "bari")]],
        ["same_field"],
    ),
    "a change of field and then a move": (
        [(1, [PISA]), (2, [row(field="09/E4")]), (3, [row(university="BARI", field="09/E4")])],
        [[(1, "pisa"), (2, "pisa"), (3, "bari")]],
        [],
    ),
    "strangers in other fields": (
        [(1, [PISA]), (2, [row(university="BARI", field="12/A1")])],
        [[(1, "pisa")], [(2, "bari")]],
        [],
    ),
    "undated lists are no evidence of a move": (
        [(None, [PISA]), (None, [BARI])],
        [[(0, "bari")], [(0, "pisa")]],
        ["same_field"],
    ),
    "a second given name is asked about": (
        [(1, [PISA]), (2, [row("VERDI Ada Maria")])],
        [[(1, "pisa")], [(2, "pisa")]],
        ["similar_name"],
    ),
}


@pytest.mark.parametrize(("lists", "expected", "asked"), STORIES.values(), ids=STORIES)
def test_years_join_into_the_same_careers_in_any_order(tmp_path, lists, expected, asked):
    expected = [[(year and 2020 + year, university) for year, university in career] for career in expected]
    for order in permutations(lists):
        with transaction.atomic():
            for year, rows in order:
                import_rows(tmp_path, *rows, year=year and 2020 + year)
            assert (careers(), questions()) == (expected, asked)
            transaction.set_rollback(True)


def test_an_academic_keeps_their_id_and_shows_their_latest_position(tmp_path):
    import_rows(tmp_path, row(university="BARI", field="", ssd="FIS/01", role="Ordinario"), year=2024)
    uid = Academic.objects.get().uid
    import_rows(tmp_path, row(field="02/B1", ssd="FIS/01"), year=2020)
    assert Academic.objects.values_list("uid", "role", "university", "field").get() == (
        uid,
        "Ordinario",
        "bari",
        "02/B1",
    )


@pytest.fixture
def namesakes(tmp_path):
    import_rows(tmp_path, row(ids="11"), BARI, year=2020)
    import_rows(tmp_path, row(university="UDINE", ids="12"), row(university="SIENA"), year=2021)
    return {academic.university: academic for academic in Academic.objects.all()}


def test_a_merge_moves_positions_and_links_and_outlasts_later_imports(tmp_path, namesakes):
    run = Run.objects.create(job=Job.objects.create(), source="scopus", published_at="2024-01-01T00:00Z")
    match = {
        "probability": 1,
        "predicted": True,
        "decision": "match",
        "profile_id": profile_ids("scopus", ["13"])["13"],
    }
    Candidate.objects.create(run=run, academic=namesakes["udine"], **match)
    refresh_links("scopus")
    merge_academics(namesakes["pisa"], namesakes["udine"])
    assert namesakes["udine"].merged_into == namesakes["pisa"]
    assert links() == [("udine", "11"), ("udine", "12"), ("udine", "13")]
    assert questions() == ["same_field"]
    import_rows(tmp_path, row(university="UDINE"), year=2022)
    assert [(2020, "pisa"), (2021, "udine"), (2022, "udine")] in careers()
    with pytest.raises(Refused, match="already been merged"):
        merge_academics(namesakes["bari"], namesakes["udine"])


def test_a_curator_may_merge_two_names(tmp_path):
    import_rows(tmp_path, row(), row("NERI Ada"), year=2020)
    merge_academics(*Academic.objects.all())
    assert import_rows(tmp_path, row("NERI Ada", "BARI"), year=2021)["academics"] == 1
    assert import_rows(tmp_path, row(), year=2019)["academics"] == 1
    assert Academic.objects.present().get().university == "bari"


def test_a_split_takes_the_ids_of_its_positions_and_outlasts_later_imports(tmp_path):
    import_rows(tmp_path, row(ids="11"), year=2020)
    import_rows(tmp_path, row(ids="12", role="Ordinario"), year=2021)
    original = Academic.objects.get()
    new = split_academic(original, [Position.objects.get(year=2021).pk])
    assert [(one.role, one.links.get().profile.author_id) for one in (original, new)] == [
        *(("Associato", "11"), ("Ordinario", "12"))
    ]
    import_rows(tmp_path, row(ids="12", role="Ordinario"), year=2022)
    assert (careers(), questions()) == ([[(2020, "pisa")], [(2021, "pisa"), (2022, "pisa")]], [])
    for positions in ([], original.positions.values_list("pk", flat=True), [new.positions.first().pk]):
        with pytest.raises(Refused):
            split_academic(original, positions)


def test_two_people_kept_apart_are_not_asked_about_again(tmp_path):
    import_rows(tmp_path, PISA)
    import_rows(tmp_path, BARI)
    keep_apart(CareerQuestion.objects.get())
    import_rows(tmp_path, PISA, year=2020)
    import_rows(tmp_path, BARI, year=2021)
    assert (len(careers()), questions()) == (2, [])


def test_a_merge_made_while_an_import_is_planning_is_respected(tmp_path, namesakes, monkeypatch):
    make_plan = importing.make_plan

    def interrupted(*arguments):
        monkeypatch.undo()
        plan = make_plan(*arguments)
        merge_academics(namesakes["pisa"], namesakes["udine"])
        return plan

    monkeypatch.setattr(importing, "make_plan", interrupted)
    import_rows(tmp_path, UDINE, year=2022)
    assert [(2020, "pisa"), (2021, "udine"), (2022, "udine")] in careers()
