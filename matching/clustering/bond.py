"""BOND and BOND+ (Cheng et al., "Bootstrapping From-Scratch Name Disambiguation with Multi-task Promoting", 2024).

Attention is a dense paper × paper table. The cluster loss needs one anyway, and a name's graph is often nearly
complete, where one matrix product is far quicker than a message along each edge.
"""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from sklearn.cluster import HDBSCAN, OPTICS
from torch import Tensor, nn
from torch.nn import functional

from matching.clustering.graph import NOISE, Edges, Relations, components, vote
from matching.clustering.network import Floats
from matching.clustering.records import Labels, Record
from matching.clustering.settings import Settings

HIDDEN, EMBEDDING = 256, 512
FACTORED_FROM = 1.5  # papers for each column of the factors
LEARNING_RATE, WEIGHT_DECAY, DROPOUT = 1e-4, 5e-4, 0.5


def cluster(records: Sequence[Record], features: Floats, members: Sequence[Settings]) -> Labels:
    """One member is BOND; several vote, as BOND+."""
    relations = Relations(records)
    ballots = []
    # Names run side by side, one thread each, which also keeps results the same whatever the number of cores.
    torch.set_num_threads(1)
    for settings in members:
        labels = train(features, relations.edges(settings), settings)
        if settings.post_match:
            labels = relations.post_match(labels, settings.post_match_threshold)
        # Whatever is still noise is a person of its own, never one person with all the other noise.
        ballots.append(np.where(labels == NOISE, labels.max() + 1 + np.arange(len(labels)), labels))
    return vote(ballots)


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


class Attention(nn.Module):
    """A graph attention layer, whose heads share its width."""

    def __init__(self, inputs: int, outputs: int, heads: int) -> None:
        super().__init__()
        self.weight = _xavier(inputs, outputs)
        self.source, self.target = _xavier(heads, outputs // heads), _xavier(heads, outputs // heads)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, nodes: Tensor, barred: Tensor) -> tuple[Tensor, Tensor]:
        """The output as two factors. `barred` is 0 along an edge or a loop, and minus infinity elsewhere."""
        weights, gathered = self.weight.chunk(len(self.source), 1), []
        for weight, source, target in zip(weights, self.source, self.target, strict=True):
            scores = functional.leaky_relu((nodes @ (weight @ target))[:, None] + nodes @ (weight @ source), 0.2)
            gathered.append(torch.softmax(scores + barred, dim=1) @ nodes)
        rows = torch.cat([*gathered, nodes.new_ones(len(nodes), 1)], dim=1)
        weight = torch.block_diag(*weights) if weights[1:] else self.weight  # type: ignore[no-untyped-call]
        return rows, torch.vstack([weight, self.bias])


class Model(nn.Module):
    """The embeddings H and the cluster layer's C are linear in the same narrow rows, and only H Hᵀ and C Cᵀ are used.

    For a large name it is quicker never to form them.
    """

    def __init__(self, papers: int, inputs: int, settings: Settings) -> None:
        super().__init__()
        self.first = Attention(inputs, HIDDEN, settings.heads)
        self.second = Attention(HIDDEN, EMBEDDING, settings.heads)
        width = max(1, round(papers * settings.compression))
        self.cluster_weight, self.cluster_bias = _xavier(EMBEDDING, width, gain=1.414), _xavier(1, width, gain=1.414)

    def forward(self, features: Tensor, barred: Tensor) -> tuple[Tensor, Tensor]:
        """H Hᵀ, the logits of the edges, and C Cᵀ, the logits that two papers fall in one cluster."""
        hidden = functional.elu(torch.mm(*self.first(features, barred)))
        if self.training:
            hidden = hidden * ((torch.rand_like(hidden) >= DROPOUT) / (1 - DROPOUT))
        rows, to_embeddings = self.second(hidden, barred)
        if len(rows) < FACTORED_FROM * rows.shape[1]:
            embeddings = rows @ to_embeddings
            return gram(embeddings), gram(torch.addmm(self.cluster_bias, embeddings, self.cluster_weight))
        to_clusters = to_embeddings @ self.cluster_weight
        to_clusters[-1:] += self.cluster_bias
        return gram(rows, gram(to_embeddings)), gram(rows, gram(to_clusters))


def train(features: Floats, edges: Edges, settings: Settings) -> Labels:
    """Algorithm 1 of the paper. Outliers come back as NOISE."""
    torch.manual_seed(settings.seed)
    model = Model(len(features), features.shape[1], settings).to(device())
    nodes, linked = torch.tensor(features, device=device()), torch.tensor(edges, device=device())
    loops = torch.eye(len(nodes), dtype=torch.bool, device=device())
    barred = torch.where(linked | loops, 0.0, -torch.inf)
    # Edges and non-edges weigh the same in all, as if each step sampled as many of one as of the other.
    apart = ~(linked | loops)
    balance, adjacency = linked / linked.sum().clamp(min=1) + apart / apart.sum().clamp(min=1), linked.float()
    optimiser = torch.optim.Adam(model.parameters(), lr=LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True)
    for _ in range(settings.epochs):
        products, together = model(nodes, barred)
        loss = (1 - settings.cluster_weight) * _cross_entropy(products, adjacency, balance)
        if settings.cluster_weight:
            labels = torch.tensor(pseudo_labels(products, settings), device=device())
            loss = loss + settings.cluster_weight * cluster_loss(together, labels)
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
    with torch.no_grad():
        return pseudo_labels(model.eval()(nodes, barred)[0], settings)


def cluster_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Noise has no label to learn from, so its pairs are left out."""
    known = (labels != NOISE).float()
    known = known / known.sum().clamp(min=1)
    return _cross_entropy(logits, (labels[:, None] == labels).float(), torch.outer(known, known))


def pseudo_labels(products: Tensor, settings: Settings) -> Labels:
    """Clusters by cosine distance, from the embeddings' inner products."""
    products = products.detach()
    scale = products.diagonal().clamp(min=1e-12).rsqrt()
    distances = (1 - products * scale * scale[:, None]).clamp_(min=0).fill_diagonal_(0).cpu().numpy()
    if settings.clusterer == "dbscan":
        return dbscan(distances <= settings.eps, settings.min_samples)
    least = max(settings.min_samples, 2)
    if len(distances) < least:
        return np.full(len(distances), NOISE)
    if settings.clusterer == "hdbscan":
        clusterer = HDBSCAN(least, metric="precomputed", allow_single_cluster=True, copy=False)
    else:
        clusterer = OPTICS(min_samples=least, metric="precomputed", cluster_method="dbscan", eps=settings.eps)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        labels: Labels = clusterer.fit_predict(np.maximum(distances, distances.T).astype(float))
    return labels


def dbscan(near: Edges, min_samples: int) -> Labels:
    """The clusters of scikit-learn's DBSCAN, whose overhead would be most of a small name's training."""
    core = np.flatnonzero(near.sum(axis=1) >= min_samples)
    if not len(core):
        return np.full(len(near), NOISE)
    reach = near[:, core]
    first = reach.argmax(axis=1)
    return np.where(reach.any(axis=1), components(reach[core])[first], NOISE)


class _Gram(torch.autograd.Function):
    """Under a symmetric loss, the gradient takes one large matrix product instead of two."""

    @staticmethod
    def forward(context: Any, rows: Tensor, metric: Tensor | None) -> Tensor:
        context.save_for_backward(rows, metric)
        return (rows if metric is None else rows @ metric) @ rows.T

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Any:
        rows, metric = context.saved_tensors
        pulled = gradient @ rows
        return (2 * pulled, None) if metric is None else (2 * pulled @ metric, rows.T @ pulled)


def gram(rows: Tensor, metric: Tensor | None = None) -> Tensor:
    """X Xᵀ, or X M Xᵀ for a symmetric M."""
    products: Tensor = _Gram.apply(rows, metric)  # type: ignore[no-untyped-call]
    return products


def _cross_entropy(logits: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, targets, weights, reduction="sum")


def _xavier(rows: int, columns: int, gain: float = 1.0) -> nn.Parameter:
    return nn.Parameter(nn.init.xavier_uniform_(torch.empty(rows, columns), gain))
