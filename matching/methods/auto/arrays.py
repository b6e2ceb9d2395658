"""Operations on sparse rows that SciPy lacks, or does slowly on very wide matrices."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Array = NDArray[Any]
T = TypeVar("T")

CHUNK = 1000
THREADS = 2
WIDE = 200_000  # columns


def product(left: csr_array, right: csr_array) -> csr_array:
    """SciPy's product needs scratch space for every column, and there are millions of cited works."""
    if right.shape[1] <= WIDE:
        return left @ right
    result = terms(left, right)
    result.sum_duplicates()
    return result


def terms(left: csr_array, right: csr_array) -> csr_array:
    """The product before its terms are added up: a row may name a column more than once."""
    rows = right[left.indices]
    rows.data *= per_entry(rows, left.data)
    return csr_array((rows.data, rows.indices, rows.indptr[left.indptr]), (left.shape[0], right.shape[1]))


def per_entry(matrix: csr_array, of_rows: Array) -> Array:
    return np.repeat(of_rows, np.diff(matrix.indptr))


def places_by(matrix: csr_array, *keys: Array) -> Array:
    """Each entry's place in its row, when sorted by the keys, the last key first."""
    order = np.lexsort((*keys, per_entry(matrix, np.arange(matrix.shape[0]))))
    places = np.empty(len(order), np.int32)
    places[order] = np.arange(len(order)) - per_entry(matrix, matrix.indptr[:-1])
    return places


def scaled(matrix: csr_array, factors: Array) -> csr_array:
    """A copy with each entry multiplied by its factor, less those that become zero."""
    data = (matrix.data * factors).astype(np.float32, copy=False)
    result = csr_array((data, matrix.indices.copy(), matrix.indptr.copy()), matrix.shape)
    result.eliminate_zeros()
    return result


def row_sums(matrix: csr_array, values: Array) -> Array:
    """The sum over each row of values that stand in for its entries."""
    sums = np.zeros(matrix.shape[0], np.float32)
    filled = np.flatnonzero(np.diff(matrix.indptr))
    sums[filled] = np.add.reduceat(values, matrix.indptr[filled])
    return sums


def unit(matrix: csr_array, power: int = 2) -> csr_array:
    """The same matrix, changed in place so that each row has length one."""
    matrix.data /= per_entry(matrix, row_sums(matrix, matrix.data**power) ** (1 / power))
    return matrix


def each_chunk(work: Callable[[slice], T], count: int) -> list[T]:
    """Bounds the memory of `work`. The chunks are fixed, so threads do not change the result."""
    with ThreadPoolExecutor(THREADS) as threads:
        return list(threads.map(work, (slice(start, start + CHUNK) for start in range(0, max(count, 1), CHUNK))))


def in_chunks(work: Callable[[slice], Array], count: int) -> Array:
    return np.concatenate(each_chunk(work, count))
