"""How well a set of papers fits each field, learnt from the seeds, each of them left out when it is itself scored."""

import numpy as np

from matching.methods.auto.arrays import Array, each_chunk, in_chunks
from matching.methods.auto.bundles import Bundles, without
from matching.methods.auto.network import Network
from matching.methods.auto.portraits import Portraits
from matching.methods.auto.table import Table
from matching.methods.auto.taxonomy import Taxonomy
from matching.methods.auto.teachers import NOBODY, Teachers

FEWEST_TEACHERS = 12
FIELD_SEEDS, FIELD_PAPERS = 3, 10  # a field with fewer is thin
RIVALS, BYSTANDERS = 7, 4  # the fields that an example is trained against: the likeliest, and a sample of the rest
HIDDEN_SHARE = 0.05  # of the fields and views in training, so that missing evidence is known for what it is
HOPELESS = -3.0  # a log likelihood ratio
VOTE_FLOOR = 1e-3
CACHED_CELLS = 8000  # bundles times fields, whose features fit the processor's cache
VIEW_OF_SCORE = np.array([0, 1, 2, 3, 3])  # words, venues, references, co-authors, and their circle


class Topics:
    """Trains on the teachers. With too few of them every field fits equally."""

    def __init__(self, portraits: Portraits, taxonomy: Taxonomy, teachers: Teachers, *, in_pieces: bool = True) -> None:
        self.portraits, self.views, self.taxonomy, self.teachers = portraits, portraits.views, taxonomy, teachers
        # Where only a few fields have seeds, strangers of any other often pass for one of those few.
        mistaken = 1 / (np.count_nonzero(teachers.counts) ** 2 + 2)
        self._strangers = (1 - mistaken) * taxonomy.strangers() + mistaken * np.eye(len(taxonomy))
        self._network: Network | None = None
        whole = teachers.examples()
        self.cut_from, self.pieces, self.rests = teachers.cuts(whole if in_pieces else whole[:0])
        if len(teachers) < FEWEST_TEACHERS or np.count_nonzero(teachers.counts) < 2:
            return
        portraits.keep("cuts", Bundles.joined([self.pieces, self.rests]))
        views = portraits.of_many(teachers.bundles)[: VIEW_OF_SCORE.max() + 1]
        self._tables = [Table(matrix, teachers.fields, len(taxonomy)) for matrix in views]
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
        own = np.isin(bundles.owners, self.teachers.bundles.owners)
        fits = self._distinct_fits(bundles, np.where(own, left_out, NOBODY))
        # Taking a seed out is dear, and needless where the field is hopeless even with its help.
        hopeful = fits[np.arange(len(fits)), self.taxonomy.field_of[academics]] > HOPELESS
        again = np.flatnonzero((left_out != NOBODY) & hopeful & ~own)
        fits[again] = self._distinct_fits(bundles[again], left_out[again])
        return fits

    def _distinct_fits(self, bundles: Bundles, left_out: Array) -> Array:
        # Namesakes share their candidates.
        keys = self.portraits.keys(bundles) ^ (left_out.astype(np.uint64) << 32)
        _, distinct, places = np.unique(keys, return_index=True, return_inverse=True)

        def chunk(rows: slice) -> Array:
            part = bundles[distinct[rows]]
            return self._fits(self._scores(part, left_out[distinct[rows]]), part.sizes)

        return in_chunks(chunk, len(distinct))[places]

    def strangers(self, fits: Array, fields: Array) -> Array:
        """Bundle × kind of stranger: the likelihood of its papers, were it a wrong candidate for that field."""
        likelihoods, kinds = np.empty((len(fields), len(self._strangers))), self._strangers
        for field in np.unique(fields):
            rows = np.flatnonzero(fields == field)
            likelihoods[rows] = np.exp(fits[rows], dtype=float) @ kinds[:, field].T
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
        portrait = self.portraits.of(bundles)
        vectors = portrait._replace(authors=without(portrait.authors, bundles.owners))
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
        """Feature × bundle × field; the last but one of the features is the field's number of teachers."""
        scores = np.ascontiguousarray(scores.transpose(1, 0, 2)) / VOTE_FLOOR
        kin, counts = self.taxonomy.kin, self.teachers.counts.astype(np.float32)
        parts = [
            scores,
            scores[:3].mean(0) @ kin,
            scores[3:].mean(0) @ kin,
            (counts @ kin)[:, None],
            scores.sum(2, keepdims=True),
            counts[None, None],
            sizes.astype(np.float32)[None, :, None],
        ]
        return np.concatenate([np.broadcast_to(np.log1p(part), (len(part), *scores.shape[1:])) for part in parts])

    def _fits(self, scores: Array, sizes: Array) -> Array:
        assert self._network
        fits, step = np.empty(scores.shape[::2], np.float32), CACHED_CELLS // len(self.taxonomy)
        for rows in (slice(start, start + step) for start in range(0, len(scores), step)):
            fits[rows] = self._network.scores(self._features(scores[rows], sizes[rows]))
        fits -= fits.max(1, keepdims=True)
        fits -= np.log(np.exp(fits) @ self.taxonomy.shares)[:, None]
        return fits

    def _train(self, scores: Array, sizes: Array, fields: Array) -> Network:
        random, counts = np.random.default_rng(0), self.teachers.counts
        kept_views = random.random((len(scores), VIEW_OF_SCORE.max() + 1)) > HIDDEN_SHARE * np.array([0, 0.5, 1, 0.5])
        options, offsets = _options(np.log1p(scores / VOTE_FLOOR).sum(1), fields, counts, random)

        def chunk(rows: slice) -> Array:
            features = self._features(scores[rows] * kept_views[rows][:, VIEW_OF_SCORE, None], sizes[rows])
            return features[:, np.arange(features.shape[1])[:, None], options[rows]]

        features = np.concatenate(each_chunk(chunk, len(scores)), 1)
        # Fields are shown as if they had no seeds, some as if their kin had none either: that teaches borrowing.
        draw = random.random(options.shape)
        unseeded = (draw < HIDDEN_SHARE) | (counts[options] == 1)
        own_scores, kin_scores = scores.shape[1], 3 * len(self.taxonomy.kin)
        features[:own_scores, unseeded] = features[-2, unseeded] = 0
        features[own_scores : own_scores + kin_scores, draw < HIDDEN_SHARE / 3] = 0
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
