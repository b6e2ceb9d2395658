"""The registry's fields as columns, and which of them are akin."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from matching.methods.auto.arrays import Array
from matching.methods.problem import Person
from matching.registry.fields import area_of, group_of

UNKNOWN = 0  # the column of every field outside the registry, and of academics without one
MOST_FIELDS = 400  # twice the decree's: a column of free text would otherwise give each academic a field


class Taxonomy:
    def __init__(self, academics: Sequence[Person]) -> None:
        codes, counts = np.unique([person.field for person in academics if person.field], return_counts=True)
        self.codes: list[str] = ["", *codes[np.sort(np.argsort(-counts, kind="stable")[:MOST_FIELDS])].tolist()]
        columns = {code: column for column, code in enumerate(self.codes)}
        self.field_of = np.array([columns.get(person.field, UNKNOWN) for person in academics], np.intp)
        sizes = np.bincount(self.field_of, minlength=len(self)) + 1
        self.shares = sizes / sizes.sum()
        self.area = self._alike([area_of(code) for code in self.codes])
        group = self._alike([group_of(code) for code in self.codes])
        self.kin = np.stack([group, self.area, self._departments(academics)]).astype(np.float32)

    def __len__(self) -> int:
        return len(self.codes)

    def _alike(self, names: Sequence[str]) -> Array:
        column = np.array(names)[:, None]
        alike: Array = (column == column.T) & (column != "") & ~np.eye(len(self), dtype=bool)
        return alike

    def _departments(self, academics: Sequence[Person]) -> Array:
        """Other field × field: the share of the field's academics who have a colleague of the other."""
        departments: dict[tuple[str, str], int] = {}
        members = [
            (departments.setdefault((person.career[-1].university, person.department), len(departments)), field)
            for person, field in zip(academics, self.field_of, strict=True)
            if person.department and person.career and field != UNKNOWN
        ]
        rows, columns = np.array(members, np.intp).reshape(-1, 2).T
        staff = csr_array((np.ones(len(rows)), (rows, columns)), (len(departments), len(self)))
        shares: Array = ((staff > 0).T @ staff).toarray() / np.maximum(staff.sum(0), 1)
        np.fill_diagonal(shares, 0)
        return shares

    def strangers(self) -> Array:
        """Kind × claimed field × the field of a wrong candidate: the same, one of its area, another, or unknown."""
        same = np.eye(len(self))
        unknown = np.tile(same[UNKNOWN], (len(self), 1))
        far = ~self.area * (1 - same) * self.shares + 1e-9 * unknown
        far /= far.sum(1, keepdims=True)
        near = self.area * self.shares + 1e-9 * far
        return np.stack([same, near / near.sum(1, keepdims=True), far, unknown])
