import pytest
from django.utils import timezone

from matching.links import Settled
from matching.models import Academic, Coverage, RegistryId, Search
from tests.gold.helpers import answer, read_rows, write_table
from tests.invented import author, paper, published_run, store
from tests.processes import lead

pytestmark = pytest.mark.django_db
HEADER = ("Cognome e Nome", "Ateneo", "S.C.", "AU_ID", "Stanza", "Stanza", "status")
NAMES = ("Ada", "Bea", "Eva", "Ida", "Lia", "Mia", "Pia")


@pytest.fixture
def people(tmp_path):
    rows = [(f"FINTA {name}", "BOLOGNA", "09/E3", "901" * (name == "Ada"), "007", "=1+1", "x") for name in NAMES]
    lead("import_registry", write_table(tmp_path / "registry.tsv", rows, HEADER))
    return {person.given: person for person in Academic.objects.all()}


def exported(folder, *wanted):
    lead("export_links", "--out", out := folder / "links.tsv")
    return [tuple(row[column] for column in wanted) for row in read_rows(out.read_bytes())]


def test_no_profile_pending_and_not_fetched_are_told_apart(people, curator, tmp_path):
    ada, bea, eva, ida, lia, mia, _ = people.values()
    Coverage.objects.create(source="scopus", since=2016)
    for person in (ada, bea, eva, ida, lia, mia):
        Search.objects.create(academic=person, source="scopus", finished_at=timezone.now())
    published_run((ada, "902", "match"), (bea, "903", "review"), (eva, "904", "no_match"), (ada, "906", "review"))
    answer(curator, ida, {}, outcome="absent")
    answer(curator, lia, {"905": Settled("some", ("p1",))})
    assert exported(tmp_path, "lead_name", "status", "detail", "linked_profile", "origin", "probability", "papers") == [
        ("Ada", "linked", "review", "901", "registry", "", ""),
        ("Ada", "linked", "review", "902", "run", "0.99", ""),
        ("Bea", "pending", "review", "", "", "", ""),
        ("Eva", "no profile", "no_match", "", "", "", ""),
        ("Ida", "no profile", "searched", "", "", "", ""),
        ("Lia", "linked", "", "905", "verdict", "", '["p1"]'),
        ("Mia", "no profile", "no_candidate", "", "", "", ""),
        ("Pia", "not fetched", "", "", "", "", ""),
    ]


def test_nobody_is_said_to_have_no_profile_before_a_run(people, tmp_path):
    assert set(exported(tmp_path, "status")) == {("linked",), ("not fetched",)}
    store([paper(author("1"))])
    assert set(exported(tmp_path, "status", "detail")) == {("linked", ""), ("pending", "not_run")}


def test_every_original_column_is_kept_with_its_latest_value(people, tmp_path):
    later = [("FINTA Ada", "BOLOGNA", "09/E3", "008", "Ordinario"), ("FINTA Bea", "BOLOGNA", "09/E3", "", "")]
    lead(
        "import_registry", write_table(tmp_path / "later.tsv", later, (*HEADER[:3], "Stanza", "Fascia")), "--year", 2024
    )
    rows = exported(tmp_path, "Cognome e Nome", "Stanza", "Stanza (2)", "status (registry)", "Fascia")
    assert rows[:2] == [("FINTA Ada", "008", "'=1+1", "x", "Ordinario"), ("FINTA Bea", "", "'=1+1", "x", "")]


def test_importing_the_export_does_not_turn_automatic_links_into_seeds(people, tmp_path):
    published_run((people["Bea"], "902", "match"))
    lead("export_links", "--out", out := tmp_path / "links.xlsx")
    lead("import_registry", out)
    assert (Academic.objects.count(), RegistryId.objects.count()) == (len(NAMES), 1)
