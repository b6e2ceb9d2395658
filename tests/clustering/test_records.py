import pytest
from hypothesis import given
from hypothesis import strategies as st

from matching.clustering.records import MAX_COAUTHORS, Name, parse_name, sampled
from matching.clustering.scores import mean, score
from matching.clustering.whoiswho import Author, Paper, record


@pytest.mark.parametrize("printed", ["Xiao-Ming Lü", "Lu, Xiaoming", "xiaoming_lu", "LU Xiaoming", "Xiao Ming Lu, Jr."])
def test_spellings_of_a_name_share_a_key(printed):
    assert parse_name(printed).full == "lu xiaoming"


@pytest.mark.parametrize("printed", ["Wei Wang", "wang wei", "Wang, W.", "W. Wang", "Wang W", "王伟", "Wei H. Wang"])
def test_the_ambiguous_author_is_found_and_is_no_coauthor(printed):
    seen = record(Paper(authors=[Author("Lin Wang", "there"), Author(printed, "here")]), "wei_wang")
    assert (seen.organisation, seen.coauthors) == ("here", [Name(("lin",), "wang")])


def test_keywords_may_be_one_string():
    assert Paper(keywords="optics; thin films,lasers;").keyword_list == ["optics", "thin films", "lasers"]


@given(st.text(), st.text())
def test_any_text_reads_as_a_name(name, printed):
    assert len(record(Paper(authors=[Author(printed)]), name).coauthors) <= 1


def test_long_author_lists_keep_the_same_members_in_any_order():
    names = [Name(("a",), f"member{number}") for number in range(3000)]
    assert sampled(names) == sampled(names[::-1])
    assert len(sampled(names)) == MAX_COAUTHORS


def test_scores_agree_with_a_worked_example():
    found = score(["abcd", "e"], ["abc", "de"])
    assert found[:3] == pytest.approx((3 / 6, 3 / 4, 0.6))
    assert found[3:5] == pytest.approx(((3 * 3 / 4 + 1 / 4 + 1) / 5, (3 + 1 / 2 + 1 / 2) / 5))


def test_the_mean_is_of_each_names_f1_and_no_right_pair_scores_zero():
    assert mean([score(["ab"], ["ab"]), score(["a", "b"], ["ab"])]).f1 == 0.5


def test_papers_outside_the_truth_are_not_scored_and_missing_ones_count_against():
    assert score(["abz"], ["abc"])[:2] == pytest.approx((1, 1 / 3))
