import msgspec
import pytest

from matching.models import Byline, Run
from matching.papers import reading
from matching.registry.pairs import read_pairs
from matching.sources.paper import Author, is_cluster
from tests.clustering.people import papers_of
from tests.invented import academic
from tests.processes import lead

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def load(tmp_path):
    def load(*papers):
        (tmp_path / "papers.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(papers))
        return lead("import_papers", tmp_path / "papers.jsonl")

    academic("Ada", "Inventata")
    return load


def candidates():
    """Runs `link`, and gives each candidate's papers."""
    lead("link")
    profiles = Run.objects.current("scopus").candidates.values_list("profile__author_id", flat=True)
    return {profile: {paper.id for paper in own} for profile, own in reading.papers_of("scopus", profiles).items()}


def ids(person, count):
    return {paper.id for paper in papers_of(person, count)}


def test_papers_without_ids_become_candidates_for_the_academic_of_their_name(load):
    load(*papers_of("optics", 9), *papers_of("law", 6), *papers_of("music", 5, Author(None, "Ugo", "Finto")))
    found = candidates()
    assert sorted(found.values(), key=len) == [ids("law", 6), ids("optics", 9)]
    assert all(map(is_cluster, found))
    assert set(Byline.objects.exclude(author_id="").values_list("surname", flat=True)) == {"Inventata"}


@pytest.mark.parametrize("coauthors_have_ids", [False, True])
def test_importing_and_linking_again_changes_nothing(load, coauthors_have_ids):
    papers = [*papers_of("optics", 9, ids=coauthors_have_ids), *papers_of("law", 6, ids=coauthors_have_ids)]
    load(*papers)
    before, version = candidates(), reading.corpus_version("scopus")
    assert load(*reversed(papers))["updated"] == 0
    assert (candidates(), reading.corpus_version("scopus")) == (before, version)


def test_later_papers_join_a_profile_without_changing_its_id(load):
    load(*papers_of("optics", 9))
    [profile] = candidates()
    load(*papers_of("optics", 4, Author(None, "A.", "Inventata"), first=9), *papers_of("law", 6))
    found = candidates()
    assert found.pop(profile) == ids("optics", 13)
    assert list(found.values()) == [ids("law", 6)]


def test_an_academic_who_is_imported_later_gets_their_papers(load):
    load(*papers_of("music", 5, Author(None, "Ugo", "Finto")))
    assert candidates() == {}
    academic("Ugo", "Finto")
    assert list(candidates().values()) == [ids("music", 5)]


def test_the_sources_own_id_replaces_a_cluster(load):
    load(*papers_of("optics", 9))
    candidates()
    load(*papers_of("optics", 9, Author("7000000001", "Ada", "Inventata")))
    assert candidates() == {"7000000001": ids("optics", 9)}


def test_a_clusters_id_can_stand_in_a_gold_file(load, tmp_path):
    load(*papers_of("optics", 9))
    [profile] = candidates()
    (tmp_path / "gold.tsv").write_text(f"name\tsurname\tRF\tAUID\nAda\tInventata\t09/E3\t{profile}\n")
    assert [row.profile for row in read_pairs(tmp_path / "gold.tsv").rows] == [profile]
