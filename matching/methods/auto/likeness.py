"""Whether two profiles are one person's, rather than two colleagues' of one field."""

import numpy as np

from matching.methods.auto.arrays import Array, in_chunks, unit
from matching.methods.auto.bundles import Bundles, without
from matching.methods.auto.network import Network
from matching.methods.auto.portraits import Portraits
from matching.methods.auto.topics import Topics

FEWEST_CUTS = 20
COSINE_FLOORS = np.array([0.02, 0.02, 0.002, 0.002])
IMPOSTORS = np.array([0.5, 0.25, 0.25, 0])  # in training, by kind of stranger: colleagues are the hard ones


class Likeness:
    """Learnt from seeds cut in two: a piece belongs with its own rest, and not with another seed's."""

    def __init__(self, topics: Topics) -> None:
        self._portraits = topics.portraits
        self._network = None
        self._shares = topics.taxonomy.shares.astype(np.float32)
        if topics.trained and len(topics.cut_from) >= FEWEST_CUTS:
            self._network = self._train(topics)

    def compare(self, some: Array, others: Array) -> Array:
        """What each pair of the corpus's rows has in common, for `weigh`."""
        views = self._portraits.views

        def derive(some: Array, others: Array) -> Array:
            rows, places = np.unique(np.concatenate([some, others]), return_inverse=True)
            return _compare(self._portraits, views.bundles(rows), *places.reshape(2, -1))

        return views.of_pairs("likeness", some, others, derive)

    def weigh(self, common: Array, anchor_fits: Array, other_fits: Array, fields: Array) -> Array:
        """The log likelihood ratio of one person against two, both of the given field."""
        if not self._network:
            return np.zeros(len(common))
        return self._network.scores(self._features(common, anchor_fits, other_fits, fields))

    def _features(self, common: Array, anchor_fits: Array, other_fits: Array, fields: Array) -> Array:
        each = np.arange(len(fields))
        agreement = np.log(np.exp(anchor_fits + other_fits) @ self._shares + 1e-6)
        return np.vstack([common.T, anchor_fits[each, fields], other_fits[each, fields], agreement])

    def _train(self, topics: Topics) -> Network:
        teachers, random = topics.teachers, np.random.default_rng(0)
        fields = teachers.fields[topics.cut_from]
        each, cuts = np.arange(len(fields)), np.bincount(fields, minlength=len(topics.taxonomy))
        impostors = np.tensordot(IMPOSTORS, topics.taxonomy.strangers(), 1) * (cuts > 0) + 1e-9 * cuts
        impostors /= impostors.sum(1, keepdims=True)
        anchors, others = [each], [each]
        for _ in range(2):
            drawn = (impostors[fields].cumsum(1) < random.random((len(each), 1))).sum(1)
            other = np.argsort(fields, kind="stable")[(cuts.cumsum() - cuts)[drawn] + random.integers(cuts[drawn])]
            differs = topics.cut_from[other] != topics.cut_from
            anchors.append(each[differs])
            others.append(other[differs])
        anchor, other = np.concatenate(anchors), np.concatenate(others)
        order = np.argsort(anchor, kind="stable")  # so that a chunk needs few rests
        anchor, other = anchor[order], other[order]
        academics = np.array([seed.academic for seed in teachers.seeds])[topics.cut_from]
        rest_fits, piece_fits = topics.fits(topics.rests, academics)[anchor], topics.piece_fits[other]
        both = Bundles.joined([topics.rests, topics.pieces])
        common = in_chunks(
            lambda rows: _compare(self._portraits, both, anchor[rows], len(each) + other[rows]), len(anchor)
        )
        features = self._features(common, rest_fits, piece_fits, fields[anchor])
        # What the piece's field already says is given, so that the network learns only what likeness adds.
        offsets = np.column_stack(
            [
                piece_fits[np.arange(len(other)), fields[anchor]] + np.log(len(each) / (len(anchor) - len(each) + 1)),
                np.log((np.exp(piece_fits) * impostors[fields[anchor]]).sum(1)),
            ]
        )
        return Network.fit(features[..., None], offsets, (anchor != other).astype(np.intp))


def _compare(portraits: Portraits, bundles: Bundles, anchors: Array, others: Array) -> Array:
    needed, places = np.unique(np.concatenate([anchors, others]), return_inverse=True)
    bundles, (anchors, others) = bundles[needed], places.reshape(2, -1)
    words, venues, references, authors, _ = portraits.of(bundles)
    coauthors = unit(without(authors, bundles.owners))
    *cosines, shared_papers = (
        vectors[anchors].multiply(vectors[others]).sum(1)
        for vectors in (words, venues, references, coauthors, bundles.papers.sorted_indices())
    )
    together = shared_papers > 0  # two authors of one paper are two people
    sizes = np.log1p(bundles.sizes[[anchors, others]])
    return np.column_stack([np.log1p(np.transpose(cosines) / COSINE_FLOORS), together, sizes.max(0), sizes.min(0)])
