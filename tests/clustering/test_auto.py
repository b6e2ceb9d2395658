import numpy as np
import pytest

from benchmarks.clustering import SETS, reference
from matching.clustering import auto, batch, scores, whoiswho
from matching.clustering.advice import Proposals, adviser, in_context
from matching.clustering.records import grouped, parse_name, record_of
from matching.sources.paper import pack
from tests.clustering.people import papers_of, record
from tests.shared import shared


def records(person, count, **changes):
    return [record_of(pack(paper), 0)._replace(**changes) for paper in papers_of(person, count)]


def sizes(block):
    return [len(group) for group in grouped(block, auto.cluster(block))]


def test_one_person_stays_whole():
    assert sizes(records("optics", 30)) == [30]


def test_a_large_name_gives_the_same_clusters_in_slices(monkeypatch):
    block = records("optics", 20) + records("law", 11) + records("music", 3)
    monkeypatch.setattr(auto, "CELLS", 100)
    assert sizes(block) == [20, 11, 3]


def test_a_rare_coauthor_counts_for_more_than_a_common_one():
    def chance(coauthor):
        pair = [record(coauthors=[coauthor], title=title) for title in ("Thin films", "Roman law")]
        block = auto.Block(pair + records("music", 4) + records("botany", 4))
        proposals = auto.propose(block, block.known_groups())
        return adviser()(proposals)[(proposals.small == 1) & (proposals.large == 0)].item()

    assert chance("Q. Zampanaro") > chance("Y. Wang")


def test_a_merge_is_told_of_partners_that_agree_and_of_those_that_compete():
    small, large = np.array([[1, 0], [2, 0], [2, 1], [3, 1]]).T
    proposals = Proposals(np.arange(4), small, large, np.zeros((4, 0)))
    likeliest, agreeing, competing = in_context(proposals, np.array([0.4, 0.5, 0.8, 0.6]))[0, :3]
    assert (likeliest, agreeing, competing) == pytest.approx((0.8, 0.8 * 0.5, 0.6))


def test_references_alone_tell_people_apart():
    block = [record(references=each.references) for each in records("optics", 12) + records("law", 8)]
    assert sizes(block) == [12, 8]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"name": parse_name("Maria Rossi")}, {"name": parse_name("Marco Rossi")}),
        ({"orcid": "first"}, {"orcid": "second"}),
        ({"profile": "first"}, {"profile": "second"}),
    ],
)
def test_two_identities_never_merge_even_through_papers_that_have_none(one, other):
    block = records("optics", 18, name=parse_name("M. Rossi"))
    block[:8] = [each._replace(**(one if place < 4 else other)) for place, each in enumerate(block[:8])]
    labels = auto.cluster(block)
    assert set(labels[:4]).isdisjoint(labels[4:8])


def test_one_orcid_joins_unrelated_papers():
    assert sizes(records("optics", 6, orcid="same") + records("law", 6, orcid="same")) == [12]


def test_the_scoring_names_reach_the_target():
    root, found = shared("data/cluster-benchmark"), []
    scoring = reference(root.parents[1])
    for source in SETS:
        truth, names = (
            whoiswho.read_groups(root / source / "truth.json"),
            whoiswho.read_names(root / source / "names.json"),
        )
        names = {name: ids for name, ids in names.items() if (source, name) in scoring}
        clusters = batch.cluster_names(names, whoiswho.read_papers(root / source / "papers.json.gz"), batch.auto_task)
        found += [scores.score(groups, truth[name]) for name, groups in clusters]
    assert len(found) == 20
    assert scores.mean(found).f1 >= 0.82
