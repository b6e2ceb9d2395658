"""One view's items by field. The votes are linear in the teachers, so one of them can be taken out exactly."""

import numpy as np
from scipy.sparse import csr_array

from matching.methods.auto.arrays import Array, per_entry, row_sums, scaled, terms
from matching.methods.auto.teachers import NOBODY

# Items of many fields are summed faster from dense rows, as long as those stay few.
DENSE_SHARE, DENSE_CELLS = 0.1, 10_000_000


class Table:
    def __init__(self, vectors: csr_array, fields: Array, width: int) -> None:
        """`vectors` are teacher × item, and `fields` the teachers' columns among `width`."""
        self._vectors, self._fields = vectors, fields
        cells = np.array([fields, np.arange(len(fields))], np.int32)
        sums = (csr_array((np.ones(len(fields), np.float32), cells), (width, len(fields))) @ vectors).T.tocsr()
        self._totals = sums @ np.ones(width, np.float32)
        self._typical = np.median(vectors.data) if vectors.nnz else 1
        spread = np.diff(sums.indptr)
        dense = np.flatnonzero(spread > DENSE_SHARE * width)
        dense = dense[np.argsort(-spread[dense], kind="stable")[: DENSE_CELLS // width]]
        self._dense_rows = np.full(len(spread), -1, np.int32)
        self._dense_rows[dense] = np.arange(len(dense))
        self._dense, self._sparse = sums[dense].toarray(), scaled(sums, per_entry(sums, self._dense_rows < 0))

    def votes(self, vectors: csr_array, left_out: Array) -> Array:
        """Row × field: each item's vote is shared among the fields whose teachers have it."""
        lengths = per_entry(vectors, row_sums(vectors, vectors.data))
        known = scaled(vectors, (self._totals[vectors.indices] > 0) / lengths)
        rows, own = np.flatnonzero(left_out != NOBODY), np.zeros(known.nnz, np.float32)
        if (theirs := per_entry(known, left_out != NOBODY)).any():
            places = np.repeat(np.arange(len(rows), dtype=np.int32), np.diff(known.indptr)[rows])
            own[theirs] = self._vectors[left_out[rows]][places, known.indices[theirs]]
        known.data /= np.maximum(self._totals[known.indices] - own, 0) + self._typical
        dense_rows = self._dense_rows[known.indices]
        dense = csr_array((known.data, dense_rows.clip(0), known.indptr), (len(left_out), len(self._dense)))
        votes: Array = scaled(dense, dense_rows >= 0) @ self._dense
        votes += terms(known, self._sparse).toarray()
        votes[rows, self._fields[left_out[rows]]] -= row_sums(known, known.data * own)[rows]
        return np.maximum(votes, 0)
