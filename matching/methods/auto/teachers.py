"""The seeds as examples: whole, and cut into pieces such as stray profiles are."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from matching.methods.auto.arrays import Array, per_entry, places_by, scaled
from matching.methods.auto.bundles import MOST_PAPERS, Bundles, Views
from matching.methods.auto.taxonomy import UNKNOWN, Taxonomy
from matching.methods.corpus import ones
from matching.methods.problem import Pair

MOST_EXAMPLES = 2500  # teachers that the networks are trained on; all of them describe the fields
NOBODY = -1


class Teachers:
    """One row for each academic who has a field and a seed with papers."""

    def __init__(self, views: Views, taxonomy: Taxonomy, seeds: Sequence[Pair]) -> None:
        corpus = views.corpus
        rows = corpus.rows(seed.profile for seed in seeds)
        sizes = np.diff(corpus.papers_of.indptr)[rows]
        has_field = (taxonomy.field_of != UNKNOWN).tolist()
        usable = [
            (seed, row)
            for size, seed, row in sorted(zip((-sizes).tolist(), seeds, rows.tolist(), strict=True))
            if size and has_field[seed.academic]
        ]
        largest = {seed.academic: seed for seed, _ in reversed(usable)}
        self.seeds = sorted(largest.values(), key=lambda seed: seed.profile)
        academics = np.array([seed.academic for seed in self.seeds], np.intp)
        self.of_academic = np.full(len(taxonomy.field_of), NOBODY)
        self.of_academic[academics] = np.arange(len(academics))
        self.fields = taxonomy.field_of[academics]
        self.counts = np.bincount(self.fields, minlength=len(taxonomy))
        places = np.array([(self.of_academic[seed.academic], row) for seed, row in usable], np.int32).reshape(-1, 2)
        owned = csr_array((np.ones(len(places), np.float32), places.T), (len(self), corpus.papers_of.shape[0]))
        self.papers = ones(owned @ corpus.papers_of)
        self.bundles = Bundles(views.sample(self.papers, MOST_PAPERS), corpus.rows(seed.profile for seed in self.seeds))
        self._corpus, self._digests = corpus, views.digests(self.bundles)

    def __len__(self) -> int:
        return len(self.seeds)

    def examples(self) -> Array:
        """Chosen by their own papers, so that new seeds displace few of them."""
        return np.sort(np.argsort(self._digests, kind="stable")[:MOST_EXAMPLES])

    def cuts(self, chosen: Array) -> tuple[Array, Bundles, Bundles]:
        """The teacher, the piece and the rest of each cut: single papers, and runs of up to half."""
        chosen = chosen[self.bundles.sizes[chosen] > 1]
        whole = self.bundles[chosen]
        papers, half, luck = whole.papers, whole.sizes // 2, self._digests[chosen] >> 16
        keys = self._corpus.paper_keys[papers.indices]
        # Log-uniform, as the sizes of stray profiles roughly are. A career is often cut by time.
        lengths = np.minimum(np.maximum(half ** (luck % 101 / 101), 2).round(), half)
        by_time = per_entry(papers, np.array([0, 1, 0, -1])[luck % 4]) * self._corpus.years[papers.indices]
        in_piece = [places_by(papers, -keys) == 0, places_by(papers, keys, by_time) < per_entry(papers, lengths)]
        pieces = Bundles.joined([Bundles(scaled(papers, kept), whole.owners) for kept in in_piece])
        rests = Bundles.joined([Bundles(scaled(papers, ~kept), whole.owners) for kept in in_piece])
        return np.tile(chosen, len(in_piece)), pieces, rests
