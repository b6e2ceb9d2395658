import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import DBSCAN

from matching.clustering import bond
from matching.clustering.graph import NOISE, Relations, vote
from matching.clustering.settings import Settings
from tests.clustering.people import record


def edges(records, **settings):
    return np.argwhere(np.triu(Relations(records).edges(Settings(**settings)))).tolist()


def test_each_relation_makes_its_edges_and_follows_its_threshold():
    block = [
        record(coauthors=["Li Wei"]),
        record(coauthors=["Wei Li"]),
        record(organisation="Department of Optics, Arcetri Florence"),
        record(organisation="Optics Institute, Arcetri"),
        record(venue="Applied Surface Letters"),
        record(venue="Letters in Applied Surface Physics"),
    ]
    assert edges(block, venue_share=1) == [[0, 1], [2, 3], [4, 5]]
    assert edges(block, venue_share=0) == [[0, 1], [2, 3]]
    assert edges(block, venue_share=1, relations=("venue",)) == [[4, 5]]
    assert edges(block, venue_share=1, coauthor_threshold=1, organisation_threshold=0.7, venue_threshold=3) == []


def test_post_match_places_outliers_and_joins_the_rest_whatever_their_order():
    teams = [["A. Uno"], ["A. Uno"], ["B. Due"], ["C. Tre"], ["B. Due", "C. Tre"], ["D. Solo"]]
    labels = Relations([record(coauthors=team) for team in teams]).post_match(np.array([7, *[NOISE] * 5]), 1.5)
    assert labels.tolist() == [7, 7, 8, 8, 8, 9]


def test_post_match_compares_venues_by_word_and_not_by_letter():
    block = [record(coauthors=[name], venue=venue) for name, venue in (("A. Uno", "Listen"), ("B. Due", "Silent"))]
    assert Relations(block).post_match(np.array([0, NOISE]), 1).tolist() == [0, 1]


def test_noise_is_not_one_person():
    block = [record(coauthors=[f"A. {name}"]) for name in ("Uno", "Due", "Tre")]
    labels = bond.cluster(block, np.eye(3, 256, dtype=np.float32), [Settings(epochs=2, post_match=False)])
    assert len(set(labels)) == 3


def test_noise_teaches_the_cluster_loss_nothing():
    logits = torch.zeros(4, 4, requires_grad=True)
    bond.cluster_loss(logits, torch.tensor([0, 0, 1, NOISE])).backward()
    assert logits.grad[0].sign().tolist() == [-1, -1, 1, 0]
    assert not logits.grad[3].any()


def test_the_ensemble_has_eight_different_graphs_and_needs_a_majority():
    members = Settings().ensemble()
    assert len({(m.coauthor_threshold, m.organisation_threshold, m.venue_threshold) for m in members}) == 8
    assert vote([np.array([0, 0, 0])] * 4 + [np.array([0, 0, 1])] + [np.arange(3)] * 3).tolist() == [0, 0, 1]


@given(st.lists(st.integers(0, 40), min_size=1, max_size=30), st.integers(1, 5))
def test_dbscan_agrees_with_scikit_learn(points, min_samples):
    distances = np.abs(np.subtract.outer(points, points))
    theirs = DBSCAN(2, min_samples=min_samples, metric="precomputed").fit(distances)
    ours, core = bond.dbscan(distances <= 2, min_samples), theirs.core_sample_indices_
    assert ((ours == NOISE) == (theirs.labels_ == NOISE)).all()
    assert (ours[core] == theirs.labels_[core]).all()


def test_attention_is_a_softmax_over_each_papers_neighbours():
    torch.manual_seed(0)
    layer, nodes = bond.Attention(3, 2, heads=1), torch.randn(3, 3)
    barred = torch.tensor([[0, 0, -torch.inf], [0, 0, -torch.inf], [-torch.inf, -torch.inf, 0]])
    projected = nodes @ layer.weight
    scores = torch.nn.functional.leaky_relu(projected[0] @ layer.target[0] + projected[:2] @ layer.source[0], 0.2)
    output = torch.mm(*layer(nodes, barred))
    assert torch.allclose(output[0], scores.softmax(0) @ projected[:2], atol=1e-6)
    assert torch.allclose(output[2], projected[2], atol=1e-6)


def test_the_quick_gradient_of_inner_products_is_the_true_one():
    rows = torch.randn(5, 3, requires_grad=True)
    quick, true = (torch.autograd.grad(each.sigmoid().sum(), rows)[0] for each in (bond.gram(rows), rows @ rows.T))
    assert quick.numpy() == pytest.approx(true.numpy(), abs=1e-5)


@pytest.mark.parametrize("heads", [1, 2])
def test_the_factored_model_of_large_names_has_the_same_gradients(monkeypatch, heads):
    torch.manual_seed(0)
    model, nodes = bond.Model(6, 4, Settings(heads=heads)).eval(), torch.randn(6, 4)
    barred = torch.where(torch.eye(6) + torch.eye(6).flip(0) > 0, 0.0, -torch.inf)

    def gradients():
        loss = sum(logits.sigmoid().sum() for logits in model(nodes, barred))
        return torch.cat([each.ravel() for each in torch.autograd.grad(loss, list(model.parameters()))])

    plain = gradients()
    monkeypatch.setattr(bond, "FACTORED_FROM", 0)
    assert torch.allclose(gradients(), plain, atol=1e-4)
