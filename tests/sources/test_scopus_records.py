"""The shapes of Scopus's answers."""

import json

import pytest

from matching.errors import Refused
from matching.sources.files import read_papers
from matching.sources.paper import Affiliation, Author
from matching.sources.scopus_records import abstract_paper, entries, references, search_paper
from tests.shared import shared

ENTRY = {
    "dc:identifier": "SCOPUS_ID:0012345678",
    "dc:title": "H<inf>2</inf>O &amp; salt",
    "prism:coverDate": "2019-03-01",
    "affiliation": {"afid": "60", "affilname": "Ateneo", "affiliation-city": "Parma"},
    "author-count": {"@limit": "100", "$": "1"},
    "author": {"authid": "701", "surname": "Neri", "initials": "U.", "afid": {"$": "60"}},
}


def recorded(name):
    return list(read_papers(shared(f"data/services/scopus/{name}"), name))


def test_numbers_are_strings_and_ids_lose_their_prefixes_but_not_their_zeros():
    found = search_paper(ENTRY)
    assert (found.id, found.year, found.author_count, found.title) == ("0012345678", 2019, 1, "H2O & salt")
    assert search_paper(ENTRY | {"eid": "2-s2.0-0012345678"}).id == found.id


def test_no_results_is_one_entry_with_an_error():
    assert entries({"search-results": {"entry": [{"@_fa": "true", "error": "Result set was empty"}]}}) == []


def test_a_repeatable_field_may_be_a_list_an_object_null_or_absent():
    listed = ENTRY | {"author": [ENTRY["author"]], "affiliation": [ENTRY["affiliation"]]}
    expected = (Author("701", "U.", "Neri", affiliations=(Affiliation("Ateneo", "Parma"),)),)
    assert search_paper(listed).authors == search_paper(ENTRY).authors == expected
    assert search_paper(ENTRY | {"author": None, "affiliation": None}).authors == ()
    bare = abstract_paper(
        {"coredata": {"eid": "2-s2.0-1"}, "authkeywords": None, "item": {"bibrecord": {"tail": None}}}
    )
    assert (bare.keywords, bare.references, bare.subjects) == ((), (), ())


def test_text_may_be_wrapped_and_keywords_are_joined_by_bars():
    found = search_paper(ENTRY | {"dc:description": {"$": "Wet."}, "authkeywords": "salt | sea water"})
    assert (found.abstract, found.keywords) == ("Wet.", ("salt", "sea water"))


def test_an_accent_saved_apart_is_joined_to_its_letter():
    assert search_paper(ENTRY | {"dc:title": "Sanita\u0300"}).title == "Sanità"


def test_a_repeated_author_counts_once_and_a_cut_list_keeps_its_true_length():
    found = search_paper(ENTRY | {"author": [ENTRY["author"]] * 2, "author-count": {"$": "109"}})
    assert (len(found.authors), found.author_count) == (1, 109)


def test_only_sgr_ids_are_references():
    ids = [{"$": "CIT1", "@idtype": "FRAGMENTID"}, {"$": "0042", "@idtype": "SGR"}]
    tail = {"bibliography": {"reference": {"ref-info": {"refd-itemidlist": {"itemid": ids}}}}}
    assert references({"item": {"bibrecord": {"tail": tail}}}) == ("0042",)


def test_the_recorded_empty_entry_is_no_paper():
    entry = json.loads(shared("data/services/scopus/search_empty_entry.inner.json").read_bytes())
    assert entries({"search-results": {"entry": entry}}) == []


def test_a_saved_empty_search_is_a_good_file_without_papers(tmp_path):
    (tmp_path / "empty").write_text(json.dumps({"search-results": {"entry": [{"error": "Result set was empty"}]}}))
    assert list(read_papers(tmp_path / "empty", "empty")) == []


@pytest.mark.parametrize(
    ("name", "count"),
    [("74_refs", 74), ("one_author_no_refs", 0), ("single_keyword_itemid_list", 4), ("single_ref_object", 1)],
)
def test_recorded_full_abstracts_give_all_their_references(name, count):
    (found,) = recorded(f"abstract_full_{name}.json")
    assert len(found.references) == count
    assert found.subjects and all(author.id and author.affiliations for author in found.authors)


def test_the_recorded_ref_view_has_references_but_no_paper():
    answer = json.loads(shared("data/services/scopus/abstract_ref_view.json").read_bytes())
    assert len(references(answer["abstracts-retrieval-response"])) == 72
    with pytest.raises(Refused, match="view=FULL"):
        recorded("abstract_ref_view.json")


def test_recorded_pages_overlap_under_the_same_ids():
    found = recorded("search_complete_page1.json") + recorded("search_complete_last_link.json")
    assert (len(found), len({paper.id for paper in found})) == (50, 42)
    assert any(paper.author_count == 109 and len(paper.authors) <= 100 for paper in found)


def test_a_recorded_standard_search_is_refused_because_it_names_no_authors():
    with pytest.raises(Refused, match="view=COMPLETE"):
        recorded("search_standard.http.json")
