"""One view's items by field. The votes are linear in the teachers, so one of them can be taken out exactly."""

import numpy as np
from scipy.sparse import csr_array, vstack

from matching.methods.auto.arrays import Array, per_entry, row_sums, scaled
from matching.methods.auto.teachers import NOBODY

# Items of many fields are summed faster from dense rows, as long as those stay few.
DENSE_SHARE, DENSE_CELLS = 0.1, 10_000_000


class Table:
    def __init__(self, vectors: csr_array, fields: Array, width: int) -> None:
        """`vectors` are teacher × item, and `fields` the teachers' columns among `width`."""
        self._fields = fields
        cells = per_entry(vectors, fields).astype(np.int32)
        sums = csr_array((vectors.data, (vectors.indices, cells)), (vectors.shape[1], width))
        spread = np.diff(sums.indptr)
        used = np.argsort(-spread, kind="stable")[: np.count_nonzero(spread)]
        self._columns = np.full(len(spread), -1, np.int32)
        self._columns[used] = np.arange(len(used))
        sums = sums[used]
        self._totals = sums.sum(1)
        self._typical = np.median(vectors.data) if vectors.nnz else 1
        dense = min(int(np.count_nonzero(spread > DENSE_SHARE * width)), DENSE_CELLS // width)
        self._dense, self._sparse = sums[:dense].toarray(), sums[dense:]
        self._vectors = vstack([self._narrowed(vectors), csr_array((1, len(used)), dtype=np.float32)], "csr")
        self._vectors.sort_indices()

    def _narrowed(self, vectors: csr_array) -> csr_array:
        """Only the items that some teacher has, the most widespread first."""
        kept = scaled(vectors, self._columns[vectors.indices] >= 0)
        return csr_array((kept.data, self._columns[kept.indices], kept.indptr), (vectors.shape[0], len(self._totals)))

    def votes(self, vectors: csr_array, left_out: Array) -> Array:
        """Row × field: each item's vote is shared among the fields whose teachers have it."""
        lengths = row_sums(vectors, vectors.data)
        known = self._narrowed(vectors)
        own = np.zeros(known.nnz, np.float32)
        if (theirs := per_entry(known, left_out != NOBODY)).any():
            teachers, rows = np.unique(left_out, return_inverse=True)
            own[theirs] = self._vectors[teachers][per_entry(known, rows)[theirs], known.indices[theirs]]
        others = np.maximum(self._totals[known.indices] - own, 0)
        known.data /= (others + self._typical) * per_entry(known, lengths)
        dense = len(self._dense)
        votes: Array = known[:, :dense] @ self._dense + (known[:, dense:] @ self._sparse).toarray()
        rows = np.flatnonzero(left_out != NOBODY)
        votes[rows, self._fields[left_out[rows]]] -= row_sums(known, known.data * own)[rows]
        return np.maximum(votes, 0)
