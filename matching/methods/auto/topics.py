"""How well a set of papers fits each field, learnt from the seeds, each of them left out when it is itself scored."""

import numpy as np
from scipy.sparse import vstack

from matching.methods.auto.arrays import CHUNK, Array, in_chunks
from matching.methods.auto.bundles import Bundles, Views
from matching.methods.auto.network import Network
from matching.methods.auto.table import Table
from matching.methods.auto.taxonomy import Taxonomy
from matching.methods.auto.teachers import NOBODY, Teachers

FEWEST_TEACHERS = 12
FIELD_SEEDS, FIELD_PAPERS = 3, 10  # a field with fewer is thin
RIVALS, BYSTANDERS = 7, 4  # the fields that an example is trained against: the likeliest, and a sample of the rest
HIDDEN_SHARE = 0.05  # of the fields and views in training, so that missing evidence is known for what it is
VOTE_FLOOR = 1e-3
VIEW_OF_SCORE = np.array([0, 1, 2, 3, 3])  # words, venues, references, co-authors, and their circle


class Topics:
    """Trains on the teachers, whole and in pieces. With too few of them every field fits equally."""

    def __init__(self, views: Views, taxonomy: Taxonomy, teachers: Teachers) -> None:
        self.views, self.taxonomy, self.teachers = views, taxonomy, teachers
        # Where only a few fields have seeds, strangers of any other often pass for one of those few.
        mistaken = 1 / (np.count_nonzero(teachers.counts) ** 2 + 2)
        self._strangers = (1 - mistaken) * taxonomy.strangers() + mistaken * np.eye(len(taxonomy))
        self._network: Network | None = None
        self.cut_from, self.pieces, self.rests = teachers.cuts()
        if len(teachers) < FEWEST_TEACHERS or np.count_nonzero(teachers.counts) < 2:
            return
        starts = range(0, len(teachers), CHUNK)
        chunks = [views.vectors(teachers.bundles[start : start + CHUNK], with_owner=True) for start in starts]
        matrices = (vstack(parts, "csr") for parts in zip(*chunks, strict=True))
        self._tables = [Table(matrix, teachers.fields, len(taxonomy)) for matrix in matrices]
        whole = teachers.examples()
        examples = Bundles.joined([teachers.bundles[whole], self.pieces])
        left_out = np.concatenate([whole, self.cut_from])
        scores = in_chunks(lambda rows: self._scores(examples[rows], left_out[rows]), len(examples))
        self._network = self._train(scores, examples.sizes, teachers.fields[left_out])
        fits = in_chunks(lambda rows: self._fits(scores[rows], examples.sizes[rows]), len(examples))
        self.whole_fits, self.piece_fits = np.split(fits, [len(whole)])

    @property
    def trained(self) -> bool:
        return self._network is not None

    def fits(self, bundles: Bundles, academics: Array) -> Array:
        """Bundle × field: the log likelihood ratio against an average academic, without the academic's own seeds."""
        if not self.trained:
            return np.zeros((len(bundles), len(self.taxonomy)), np.float32)
        left_out = self.teachers.of_academic[academics]

        def chunk(rows: slice) -> Array:
            part = bundles[rows]
            return self._fits(self._scores(part, left_out[rows]), part.sizes)

        return in_chunks(chunk, len(bundles))

    def strangers(self, fits: Array, fields: Array) -> Array:
        """Bundle × kind of stranger: the likelihood of its papers, were it a wrong candidate for that field."""
        likelihoods, kinds = np.empty((len(fields), len(self._strangers))), self._strangers
        for field in np.unique(fields):
            likelihoods[fields == field] = np.exp(fits[fields == field], dtype=float) @ kinds[:, field].T
        return likelihoods

    def thin_fields(self) -> Array:
        """Those with too few seeds or papers, or whose own seeds are mostly not recognised."""
        teachers, width = self.teachers, len(self.taxonomy)
        if not self.trained:
            return np.ones(width, bool)
        fields = teachers.fields[teachers.examples()]
        recognised = np.sign(self.whole_fits[np.arange(len(fields)), fields])
        papers = np.bincount(teachers.fields, teachers.bundles.sizes, width)
        return (teachers.counts < FIELD_SEEDS) | (papers < FIELD_PAPERS) | (np.bincount(fields, recognised, width) < 0)

    def _scores(self, bundles: Bundles, left_out: Array) -> Array:
        """Bundle × score × field."""
        vectors = *self.views.vectors(bundles), self.views.circle(bundles)
        votes = [
            self._tables[view].votes(matrix, left_out) for view, matrix in zip(VIEW_OF_SCORE, vectors, strict=True)
        ]
        scores = np.stack(votes, 1)
        # A field one teacher short must not look weaker, or training would learn to spot the gap.
        counts, rows = self.teachers.counts, np.flatnonzero(left_out != NOBODY)
        fields = self.teachers.fields[left_out[rows]]
        scores[rows, :, fields] *= np.where(counts > 1, counts / np.maximum(counts - 1, 1), 0)[fields, None]
        return scores

    def _features(self, scores: Array, sizes: Array) -> Array:
        """Bundle × field × feature; the last but one of the features is the field's number of teachers."""
        text, people = scores[:, :3].mean(1), scores[:, 3:].mean(1)
        kin, counts = self.taxonomy.kin, self.teachers.counts.astype(np.float32)
        parts = [
            np.log1p(scores / VOTE_FLOOR),
            *(np.log1p(votes @ kin / VOTE_FLOOR).transpose(1, 0, 2) for votes in (text, people)),
            np.log1p(counts @ kin)[None],
            np.log1p(scores.sum(2, keepdims=True) / VOTE_FLOOR),
            np.log1p(counts)[None, None],
            np.log1p(sizes.astype(np.float32))[:, None, None],
        ]
        shape = len(scores), len(counts)
        stacked = np.concatenate([np.broadcast_to(part, (shape[0], part.shape[1], shape[1])) for part in parts], 1)
        return stacked.transpose(0, 2, 1)

    def _fits(self, scores: Array, sizes: Array) -> Array:
        assert self._network
        fits = self._network.scores(self._features(scores, sizes))
        fits -= fits.max(1, keepdims=True)
        fits -= np.log(np.exp(fits) @ self.taxonomy.shares)[:, None]
        return fits

    def _train(self, scores: Array, sizes: Array, fields: Array) -> Network:
        random, counts = np.random.default_rng(0), self.teachers.counts
        kept_views = random.random((len(scores), VIEW_OF_SCORE.max() + 1)) > HIDDEN_SHARE * np.array([0, 0.5, 1, 0.5])
        options, offsets = _options(np.log1p(scores / VOTE_FLOOR).sum(1), fields, counts, random)

        def chunk(rows: slice) -> Array:
            features = self._features(scores[rows] * kept_views[rows][:, VIEW_OF_SCORE, None], sizes[rows])
            return features[np.arange(len(features))[:, None], options[rows]]

        features = in_chunks(chunk, len(scores))
        # Fields are shown as if they had no seeds, some as if their kin had none either: that teaches borrowing.
        draw = random.random(options.shape)
        unseeded = (draw < HIDDEN_SHARE) | (counts[options] == 1)
        own_scores, kin_scores = scores.shape[1], 3 * len(self.taxonomy.kin)
        features[unseeded, :own_scores] = features[unseeded, -2] = 0
        features[draw < HIDDEN_SHARE / 3, own_scores : own_scores + kin_scores] = 0
        return Network.fit(features, offsets, np.zeros(len(scores), np.intp))


def _options(rough: Array, fields: Array, counts: Array, random: np.random.Generator) -> tuple[Array, Array]:
    """Each example's own field, then others; a sampled one stands for all that are left out."""
    seeded, each = np.count_nonzero(counts), np.arange(len(rough))
    rough = np.where(counts > 0, rough, -np.inf)
    rough[each, fields] = np.inf
    ranked = np.argsort(-rough, 1, kind="stable")[:, :seeded]
    top, rest = ranked[:, : RIVALS + 1], random.permuted(ranked[:, RIVALS + 1 :], axis=1)[:, :BYSTANDERS]
    options = np.hstack([top, rest])
    offsets = np.log(counts[options])
    if rest.size:
        offsets[:, RIVALS + 1 :] += np.log((seeded - RIVALS - 1) / rest.shape[1])
    return options, offsets
