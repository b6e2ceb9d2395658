"""Evidence in words, and summaries of profiles of any size."""

import re
from pathlib import Path

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

import matching.methods
from annotation.dossier import reading
from annotation.dossier.evidence import SENTENCES, in_words
from annotation.dossier.papers import entries_of
from annotation.dossier.summaries import summaries_of
from lead_site.synthetic import generate
from matching.jobs import run_here
from matching.linking import link
from matching.models import Run
from matching.papers.writing import import_papers
from matching.sources.paper import Affiliation
from tests.invented import author, paper, profile, store
from tests.registry.helpers import import_files
from tests.workspace.cast import finding


def test_every_kind_of_finding_has_its_sentence():
    code = "".join(path.read_text("utf-8") for path in Path(matching.methods.__file__).parent.rglob("*.py"))
    assert set(re.findall(r'Finding\(\s*"(\w+)"', code)) == {*SENTENCES, "llm"}


def test_what_real_runs_store_comes_out_in_words(db, tmp_path):
    files = generate(tmp_path, 60)
    import_files(files.registry, year=2023)
    run_here(import_papers, {"files": [[str(files.papers), files.papers.name]]})
    kinds = set()
    for method in ("auto", "spreading"):
        run_here(link, {"source": "scopus", "options": {"method": method}})
        for evidence in Run.objects.current("scopus").candidates.values_list("evidence", flat=True):
            sentences = in_words(evidence)
            assert len(sentences) == len(evidence)
            kinds.update(sentence.kind for sentence in sentences)
    assert kinds >= {"references", "field", "coauthors", "university", "years", "name", "spreading"}


@pytest.mark.parametrize(
    ("kind", "values", "expected"),
    [
        ("references", {"shared": 1, "total": 30, "field": "09/E3"}, "1 of 30 references is also cited in Electronics"),
        ("references", {"shared": 0, "total": 0, "field": "09/E3"}, "No references to compare"),
        ("references", {"shared": 0, "total": 30, "field": ""}, "field is unknown"),
        ("field", {"field": "", "best": "09/E3", "rank": 3, "fields": 9, "seeds": 0}, "topics fit Electronics best"),
        ("spreading", {"level": "field", "own": "06/B1", "best": "09/E3", "share": 0.12}, "this field has 12%"),
        ("orcid", {"academic": "A", "profile": "B", "same": False}, "ORCID iD B, but the registry gives A"),
        ("university", {"papers": 1, "city": 3, "total": 9, "universities": ["pisa"]}, "1 of 9 papers, its city on 3"),
        ("llm_failure", {"cause": "timeout"}, "did not answer"),
    ],
)
def test_rarer_findings(kind, values, expected):
    (sentence,) = in_words([finding(kind, "neutral", **values)] * 2)
    assert expected in sentence.text


def test_a_large_profile_is_sampled_while_a_small_one_beside_it_is_read_whole(db):
    store([paper(author(id)) for id, size in (("large", 2000), ("small", 30)) for _ in range(size)])
    large, small = summaries_of("scopus", ["large", "small"]).values()
    assert (large.total, large.read + small.read, small.sampled) == (2000, reading.PAPERS_A_PAGE, False)
    assert len(entries_of(profile("large"))) == 2000


@given(
    st.lists(st.tuples(st.sampled_from([None, "1", "11", 'a"b']), st.sampled_from(["Ada", ',{"id":"1"}', "è" * 3000])))
)
def test_abridging_a_record_keeps_its_first_authors_and_the_profiles_own(signers):
    whole = paper(*(author(*signer) for signer in signers), abstract="x" * reading.LONG_RECORD)
    for id in ("1", 'a"b'):
        abridged = reading._decode(msgspec.json.encode(whole), id)
        assert (abridged.authors[:1], abridged.year) == (whole.authors[:1], whole.year)
        assert reading.signature(abridged, id) == reading.signature(whole, id)


def test_an_author_is_found_among_thousands_within_the_pages_budget(db, monkeypatch):
    monkeypatch.setattr(reading, "BYTES_A_PAGE", 1_500_000)
    crowd = [author(f"7{number}", "Altro", "Fittizio") for number in range(3000)]
    store([paper(*crowd, author("7", at=Affiliation("Invented Laboratory", "Ginevra"))) for _ in range(6)])
    (summary,) = summaries_of("scopus", ["7"]).values()
    assert (summary.total, summary.read) == (6, 4)
    assert (summary.names[0].name, summary.places[0].name) == ("Ada Inventata", "Invented Laboratory, Ginevra")
