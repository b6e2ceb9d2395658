"""How well a set of papers fits each field, learnt from the seeds, each of them left out when it is itself scored."""

import numpy as np
from scipy.sparse import csr_array, vstack

from matching.methods.auto.bundles import CHUNK, Array, Bundles, Views, in_chunks, per_entry, row_sums, scaled
from matching.methods.auto.network import Network
from matching.methods.auto.taxonomy import Taxonomy
from matching.methods.auto.teachers import NOBODY, Teachers

FEWEST_TEACHERS = 12
FIELD_SEEDS, FIELD_PAPERS = 3, 10  # a field with fewer is thin
DENSE_CELLS = 25_000_000
RIVALS, BYSTANDERS = 7, 4  # the fields that an example is trained against: the likeliest, and a sample of the rest
HIDDEN_SHARE = 0.05  # of the fields and views in training, so that missing evidence is known for what it is
VOTE_FLOOR, COSINE_FLOOR = 1e-3, 1e-4
VOTES = 6  # scores: four views, the circle, papers written with a seed; then a cosine for each view
VIEW_OF_SCORE = np.array([0, 1, 2, 3, 3, 3, 0, 1, 2, 3])


class _Table:
    """One view's items by field. Every score is linear in the teachers, so one of them can be taken out exactly."""

    def __init__(self, vectors: csr_array, fields: Array, width: int) -> None:
        used = np.zeros(vectors.shape[1], bool)
        used[vectors.indices] = True
        self._columns = np.where(used, np.cumsum(used, dtype=np.int32), 0)  # the first is for items of no teacher
        self._width = int(used.sum()) + 1
        self._fields = fields
        self._vectors = vstack([self._narrowed(vectors), csr_array((1, self._width), dtype=np.float32)], "csr")
        self._vectors.sort_indices()
        membership = csr_array(
            (np.ones(len(fields), np.float32), (np.arange(len(fields)), fields)), (len(fields), width)
        )
        self._sums = (self._vectors[:-1].T @ membership).tocsr()
        self._totals = self._sums.sum(1)
        self._typical = np.median(vectors.data) if vectors.nnz else 1
        if self._width * width <= DENSE_CELLS:
            self._sums = self._sums.toarray()

    def _narrowed(self, vectors: csr_array) -> csr_array:
        columns = self._columns[vectors.indices]
        return scaled(csr_array((vectors.data, columns, vectors.indptr), (vectors.shape[0], self._width)), columns > 0)

    def scores(self, vectors: csr_array, left_out: Array) -> tuple[Array, Array]:
        """Each item's vote, shared among the fields that use it, and the summed cosine to each field's teachers."""
        lengths = row_sums(vectors, vectors.data)
        known = self._narrowed(vectors)
        own = np.zeros(known.nnz, np.float32)
        if (theirs := per_entry(known, left_out != NOBODY)).any():
            teachers, rows = np.unique(left_out, return_inverse=True)
            own[theirs] = self._vectors[teachers][per_entry(known, rows)[theirs], known.indices[theirs]]
        others = np.maximum(self._totals[known.indices] - own, 0)
        votes = known.data / (others + self._typical) / per_entry(known, lengths)
        return self._by_field(known, votes, own, left_out), self._by_field(known, known.data, own, left_out)

    def _by_field(self, known: csr_array, weights: Array, own: Array, left_out: Array) -> Array:
        product = csr_array((weights, known.indices, known.indptr), known.shape) @ self._sums
        sums: Array = product if isinstance(product, np.ndarray) else product.toarray()
        rows = np.flatnonzero(left_out != NOBODY)
        sums[rows, self._fields[left_out[rows]]] -= row_sums(known, weights * own)[rows]
        return np.maximum(sums, 0)


class Topics:
    """Trains on the teachers, whole and in pieces. With too few of them every field fits equally."""

    def __init__(self, views: Views, taxonomy: Taxonomy, teachers: Teachers) -> None:
        self.views, self.taxonomy, self.teachers = views, taxonomy, teachers
        self._strangers = taxonomy.strangers()
        self._network: Network | None = None
        self.cut_from, self.pieces, self.rests = teachers.cuts()
        if len(teachers) < FEWEST_TEACHERS or np.count_nonzero(teachers.counts) < 2:
            return
        starts = range(0, len(teachers), CHUNK)
        chunks = [views.vectors(teachers.bundles[start : start + CHUNK], with_owner=True) for start in starts]
        matrices = [*(vstack(parts, "csr") for parts in zip(*chunks, strict=True)), teachers.papers]
        self._tables = [_Table(matrix, teachers.fields, len(taxonomy)) for matrix in matrices]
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
        *of_views, of_papers = self._tables
        votes, cosines = zip(
            *(
                table.scores(vectors, left_out)
                for table, vectors in zip(of_views, self.views.vectors(bundles), strict=True)
            ),
            strict=True,
        )
        circle = of_views[-1].scores(self.views.circle(bundles), left_out)[0]
        written_with = of_papers.scores(bundles.papers, left_out)[0]
        scores = np.stack([*votes, circle, written_with, *cosines], 1)
        # A field one teacher short must not look weaker, or training would learn to spot the gap.
        counts, rows = self.teachers.counts, np.flatnonzero(left_out != NOBODY)
        fields = self.teachers.fields[left_out[rows]]
        scores[rows, :, fields] *= np.where(counts > 1, counts / np.maximum(counts - 1, 1), 0)[fields, None]
        scores[:, VOTES:] /= np.maximum(counts, 1)
        return scores

    def _features(self, scores: Array, sizes: Array) -> Array:
        """Bundle × field × feature; the last but one of the features is the field's number of teachers."""
        floors = np.where(np.arange(scores.shape[1]) < VOTES, VOTE_FLOOR, COSINE_FLOOR).astype(np.float32)[:, None]
        text, people = scores[:, :3].mean(1), scores[:, 3:VOTES].mean(1)
        kin, counts = self.taxonomy.kin, self.teachers.counts.astype(np.float32)
        parts = [
            np.log1p(scores / floors),
            *(np.log1p(votes @ kin / VOTE_FLOOR).transpose(1, 0, 2) for votes in (text, people)),
            np.log1p(counts @ kin)[None],
            np.log1p(scores[:, :VOTES].sum(2, keepdims=True) / VOTE_FLOOR),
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
        options, offsets = _options(np.log1p(scores[:, :VOTES] / VOTE_FLOOR).sum(1), fields, counts, random)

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
