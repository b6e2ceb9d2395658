import gzip

import msgspec
import pytest
from django.core.management import CommandError

from matching.models import Byline, StoredPaper
from matching.papers.reading import all_papers, corpus_version, default_source, paper_counts, papers_of
from matching.papers.writing import PAPERS_IN_A_WRITE
from matching.sources.paper import Author
from tests.invented import author, paper, store
from tests.processes import lead

pytestmark = pytest.mark.django_db
ADA, BRUNO = author("1"), author("2", "Bruno")


def lines(papers):
    return b"".join(msgspec.json.encode(one) + b"\n" for one in papers)


def test_importing_twice_changes_nothing(tmp_path):
    (tmp_path / "a.jsonl").write_bytes(lines([paper(ADA, references=("r1",)), paper(ADA, BRUNO)]) + b"{}\n")
    first = lead("import_papers", tmp_path / "a.jsonl")
    version = corpus_version("scopus")
    again = lead("import_papers", tmp_path / "a.jsonl")
    assert (first["papers"], again["papers"], again["added"], again["updated"]) == (2, 2, 0, 0)
    assert [row["row"] for row in first["rejected"]] == [3]
    assert corpus_version("scopus") == version


def test_a_file_that_breaks_off_stores_nothing(tmp_path):
    (tmp_path / "cut.gz").write_bytes(gzip.compress(lines(paper(ADA) for _ in range(2 * PAPERS_IN_A_WRITE)))[:-200])
    with pytest.raises(CommandError, match=r"cut\.gz"):
        lead("import_papers", tmp_path / "cut.gz")
    assert not StoredPaper.objects.exists() and not Byline.objects.exists()


def test_two_versions_of_a_paper_are_one_paper_with_all_that_either_knows():
    store([paper(ADA, id="x", abstract="Kept.", references=("r1", "r2"))])
    store(
        [paper(Author(None, "A.", "Inventata"), id="x", venue="New", references=("W1",), reference_source="openalex")]
    )
    [(merged, references)] = all_papers("scopus")
    assert (merged.abstract, merged.venue, merged.authors, len(references)) == ("Kept.", "New", (ADA,), 3)
    assert paper_counts() == {"scopus": 1}


def test_a_paper_that_the_source_gave_to_someone_else_leaves_its_old_profile():
    store([paper(ADA, id="x"), paper(ADA, id="y", year=2024)])
    store([paper(BRUNO, id="x")])
    found = papers_of("scopus", ["1", "2", "3"])
    assert {key: [one.id for one in papers] for key, papers in found.items()} == {"1": ["y"], "2": ["x"], "3": []}


def test_a_paper_that_another_job_publishes_meanwhile_is_merged_and_counted_once():
    def slow_import():
        yield paper(ADA, id="x", abstract="Mine.")
        yield from (paper(BRUNO) for _ in range(PAPERS_IN_A_WRITE - 1))
        assert paper_counts().total() == 0
        store([paper(ADA, id="x", venue="Theirs")])

    store(slow_import())
    [merged] = papers_of("scopus", ["1"])["1"]
    assert (merged.abstract, merged.venue) == ("Mine.", "Theirs")
    assert paper_counts().total() == StoredPaper.objects.count() == PAPERS_IN_A_WRITE


def test_sources_never_mix():
    store([paper(ADA, id="x", source="openalex")])
    assert default_source() == "openalex"
    store([paper(BRUNO, id="x")])
    assert (default_source(), paper_counts().total(), papers_of("scopus", ["1"])) == ("scopus", 2, {"1": []})
