"""The arrays of a CSR matrix, in any number types, and the compiled passes over them.

SciPy's own loops need one type for values and results, and take the columns of a product one by
one. All kernels that use `_add_row` are here, as numba's cache does not notice a change elsewhere.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic
from scipy import sparse

from scnormbench.arrays import Floats, Ints

# Products take so many columns in a pass: one cache line for each row of the dense matrix.
PANEL = 8
# In a Gram matrix, fuller rows than this are multiplied faster as dense ones.
FULL_SHARE, FULL_AT_ONCE = 0.1, 2_000
PACKED = np.uint16
_PACKED_END = 2**16


class Csr(NamedTuple):
    """`indices` are unsigned, which spares the loops a check."""

    data: np.ndarray
    indices: Ints
    bounds: Ints
    width: int

    @classmethod
    def of(cls, matrix: sparse.csr_matrix) -> "Csr":
        """Views of the matrix's own arrays."""
        data, indices = matrix.data[: matrix.nnz], matrix.indices[: matrix.nnz]
        bounds = matrix.indptr.astype(np.int64)
        return cls(data, indices.view(f"u{indices.itemsize}"), bounds, int(matrix.shape[1]))

    @property
    def height(self) -> int:
        return len(self.bounds) - 1

    def rows(self, span: slice) -> "Csr":
        """A view of consecutive rows."""
        bounds = self.bounds[span.start : span.stop + 1]
        entries = slice(bounds[0], bounds[-1])
        return Csr(self.data[entries], self.indices[entries], bounds - bounds[0], self.width)

    def as_one_row(self) -> "Csr":
        return self._replace(bounds=self.bounds[[0, -1]])

    def matrix(self, *, own_indices: bool = False) -> sparse.csr_matrix:
        """SciPy's matrix on the same `data`, and on the same indices if their type allows."""
        kind = np.int32 if max(self.bounds[-1], self.width) < 2**31 else np.int64
        is_shared = not own_indices and self.indices.itemsize == np.dtype(kind).itemsize
        # SciPy's constructor would copy views of much larger arrays.
        matrix = sparse.csr_matrix((self.height, self.width), dtype=self.data.dtype)
        matrix.indices = self.indices.view(kind) if is_shared else self.indices.astype(kind)
        matrix.data, matrix.indptr = self.data, self.bounds.astype(kind)
        return matrix

    def with_data(self, data: Floats) -> "Csr":
        return self._replace(data=data)

    def packed(self) -> "tuple[Csr, Floats] | None":
        """A copy in 16 bits and the rows' sums, if it holds sorted whole numbers that fit."""
        if self.width > _PACKED_END or not (_is_plain(self.data) and _is_plain(self.indices)):
            return None
        data, indices = np.empty((2, len(self.data)), PACKED)
        sums = np.empty(self.height)
        if (
            self.bounds[0] == 0
            and self.bounds[-1] == len(self.indices) == len(data)
            and _pack(*self, data, indices, sums)
        ):
            return Csr(data, indices, self.bounds, self.width), sums
        return None

    def take(self, rows: Ints, columns: Ints) -> "Csr":
        """`columns` must ascend."""
        places = np.full(self.width, -1, np.int32)
        places[columns] = np.arange(len(columns))
        room = 1 + np.diff(self.bounds)[rows].sum()
        data, indices = np.empty(room, self.data.dtype), np.empty(room, self.indices.dtype)
        bounds = np.zeros(len(rows) + 1, np.int64)
        _take(*self[:3], rows, places, data, indices, bounds)
        for array in (data, indices):
            array.resize(bounds[-1], refcheck=False)
        return Csr(data, indices, bounds, len(columns))

    def times(self, right: Floats) -> Floats:
        return self._product(_times_vector, _times_panel, right, self.width, self.height)

    def transposed_times(self, left: Floats) -> Floats:
        return self._product(_vector_times, _panel_times, left, self.height, self.width)

    def gram_times(self, panel: Floats) -> Floats:
        """`transposed_times(times(panel))` in one pass, for `PANEL` columns."""
        product = _panel(self.width)
        _there_and_back(*self[:3], _panel(self.width, panel), _panel(2), product)
        return product

    def gram(self) -> Floats:
        """The transpose's product with the matrix."""
        is_full, columns = np.diff(self.bounds) > FULL_SHARE * self.width, np.arange(self.width)
        gram, full = np.zeros((self.width, self.width)), np.flatnonzero(is_full)
        _add_pairs(*self.take(np.flatnonzero(~is_full), columns)[:3], gram)
        gram += gram.T
        for start in range(0, len(full), FULL_AT_ONCE):
            part = self.take(full[start : start + FULL_AT_ONCE], columns)
            dense = part.matrix().toarray().astype(np.float64, copy=False)
            gram += dense.T @ dense
        return gram

    def column_squares(self) -> Floats:
        squares = np.zeros(self.width)
        _add_squares(self.data, self.indices, squares)
        return squares

    def column_sizes(self, *, without_zeros: bool = False) -> Floats:
        """The number of stored values in each column."""
        sizes = np.zeros(self.width)
        has_zeros = without_zeros and not self.data.all()
        _count(self.indices[self.data != 0] if has_zeros else self.indices, sizes)
        return sizes

    def products(self, by_row: Floats, by_column: Floats) -> Floats:
        """At each stored value, the product of its row's and its column's number."""
        products = np.empty(len(self.data))
        _multiply(self.indices, self.bounds, by_row, np.ascontiguousarray(by_column), products)
        return products

    def look_up(self, table: Floats, found: Floats) -> Ints:
        """Write `table[row, value - 1]` to `found`; give the positions of values not in `table`."""
        others = np.empty(len(found) + 1, np.int64)
        return others[: _look_up(self.data, self.bounds, table, found, others)]

    def tally(self, table: Ints) -> tuple[Ints, Floats]:
        """Add 1 to `table[column, value - 1]`; give the columns and values not in `table`."""
        others = np.empty(len(self.data) + 1, np.int64)
        others = others[: _tally(self.data, self.indices, table, others)]
        return self.indices[others], self.data[others]

    def _product(
        self, by_vector: Callable, by_panel: Callable, other: Floats, inner: int, outer: int
    ) -> Floats:
        if len(other) != inner:
            raise ValueError(f"{len(other)} rows cannot be multiplied with {inner} columns")
        columns = other[:, None] if other.ndim == 1 else other
        product = np.empty((outer, columns.shape[1]))
        for start in range(0, columns.shape[1], PANEL):
            part = columns[:, start : start + PANEL]
            sums: Floats
            if part.shape[1] == 1:
                by_vector(*self[:3], np.array(part[:, 0], np.float64), sums := np.zeros(outer))
                product[:, start] = sums
            else:
                by_panel(*self[:3], _panel(inner, part), sums := _panel(outer))
                product[:, start : start + PANEL] = sums[:, : part.shape[1]]
        return product.reshape(outer, *other.shape[1:])


def are_small_counts(data: Floats) -> bool:
    """Whether all are whole numbers from 1 that fit in 16 bits."""
    return _is_plain(data) and _are_small_counts(data)


def _is_plain(numbers: np.ndarray) -> bool:
    """Whether numba can read them."""
    return numbers.dtype.isnative and numbers.dtype.char in "bhilqBHILQfd"


def _panel(length: int, columns: Floats | None = None) -> Floats:
    """`columns`, filled up with zeros, with each row on a cache line of its own."""
    room = np.zeros((length + 1) * PANEL)
    start = -room.ctypes.data // room.itemsize % PANEL
    panel = room[start : start + length * PANEL].reshape(length, PANEL)
    if columns is not None:
        panel[:, : columns.shape[1]] = columns
    return panel


@intrinsic
def _add_row(_: Any, target: Any, into: Any, factor: Any, source: Any, row: Any) -> Any:
    """`target[into] += factor * source[row]` for two panels, in vector registers.

    numba unrolls so short a loop into single numbers, which takes twice as long.
    """

    def generate(context: Any, builder: Any, signature: Any, given: Any) -> None:
        vector, lane = ir.VectorType(ir.DoubleType(), PANEL), ir.IntType(32)

        def address(at: int) -> Any:
            start = context.make_array(signature.args[at])(context, builder, given[at]).data
            return builder.gep(builder.bitcast(start, vector.as_pointer()), [given[at + 1]])

        first = builder.insert_element(vector(None), given[2], lane(0))
        factors = builder.shuffle_vector(first, vector(None), ir.VectorType(lane, PANEL)(None))
        before, added = (builder.load(address(at), align=8) for at in (0, 3))
        builder.store(builder.fadd(before, builder.fmul(factors, added)), address(0), align=8)

    return types.void(target, types.intp, types.float64, source, types.intp), generate


@njit(cache=True, nogil=True, fastmath={"reassoc"})
def _times_vector(data: Floats, indices: Ints, bounds: Ints, right: Floats, sums: Floats) -> None:
    for row in range(len(sums)):
        total = 0.0
        for entry in range(np.uint64(bounds[row]), np.uint64(bounds[row + 1])):
            total += data[entry] * right[indices[entry]]
        sums[row] = total


@njit(cache=True, nogil=True)
def _vector_times(data: Floats, indices: Ints, bounds: Ints, left: Floats, sums: Floats) -> None:
    for row in range(len(left)):
        factor = left[row]
        for entry in range(np.uint64(bounds[row]), np.uint64(bounds[row + 1])):
            sums[indices[entry]] += data[entry] * factor


@njit(cache=True, nogil=True)
def _times_panel(data: Floats, indices: Ints, bounds: Ints, right: Floats, sums: Floats) -> None:
    for row in range(len(sums)):
        for entry in range(np.uint64(bounds[row]), np.uint64(bounds[row + 1])):
            _add_row(sums, row, data[entry], right, indices[entry])


@njit(cache=True, nogil=True)
def _panel_times(data: Floats, indices: Ints, bounds: Ints, left: Floats, sums: Floats) -> None:
    for row in range(len(left)):
        for entry in range(np.uint64(bounds[row]), np.uint64(bounds[row + 1])):
            _add_row(sums, indices[entry], data[entry], left, row)


@njit(cache=True, nogil=True)
def _there_and_back(
    data: Floats, indices: Ints, bounds: Ints, right: Floats, halves: Floats, sums: Floats
) -> None:
    for row in range(len(bounds) - 1):
        values = data[bounds[row] : bounds[row + 1]]
        columns = indices[bounds[row] : bounds[row + 1]]
        halves[:] = 0
        # With two sums, an addition need not wait for the last.
        for entry in range(len(values)):
            _add_row(halves, entry & 1, values[entry], right, columns[entry])
        _add_row(halves, 0, 1.0, halves, 1)
        for entry in range(len(values)):
            _add_row(sums, columns[entry], values[entry], halves, 0)


@njit(cache=True, nogil=True)
def _add_pairs(data: Floats, indices: Ints, bounds: Ints, half: Floats) -> None:
    for row in range(len(bounds) - 1):
        start = np.uint64(bounds[row])
        for entry in range(start, np.uint64(bounds[row + 1])):
            value, line = np.float64(data[entry]), half[indices[entry]]
            line[indices[entry]] += value * value / 2
            for earlier in range(start, entry):
                line[indices[earlier]] += value * data[earlier]


@njit(cache=True, nogil=True)
def _add_squares(data: Floats, indices: Ints, squares: Floats) -> None:
    for entry in range(len(data)):
        squares[indices[entry]] += np.float64(data[entry]) ** 2


@njit(cache=True, nogil=True)
def _count(indices: Ints, sizes: Floats) -> None:
    for index in indices:
        sizes[index] += 1


@njit(cache=True, nogil=True)
def _multiply(indices: Ints, bounds: Ints, by_row: Floats, by_column: Floats, out: Floats) -> None:
    for row in range(len(bounds) - 1):
        factor = by_row[row]
        for entry in range(np.uint64(bounds[row]), np.uint64(bounds[row + 1])):
            out[entry] = factor * by_column[indices[entry]]


@njit(cache=True, nogil=True)
def _are_small_counts(data: Floats) -> bool:
    faults = np.uint32(0)
    for entry in range(len(data)):
        faults = np.uint32(faults | np.uint32(_as_count(data[entry]) != data[entry]))
    return not faults


@njit(cache=True, nogil=True)
def _as_count(value: float) -> np.int32:
    """Unequal to `value` unless that is a small count."""
    return np.int32(value if (value >= 1) & (value < _PACKED_END) else np.int16(1))


@njit(cache=True, nogil=True)
def _pack(
    data: Floats,
    indices: Ints,
    bounds: Ints,
    width: int,
    packed_data: Ints,
    packed_indices: Ints,
    sums: Floats,
) -> bool:
    for row in range(len(sums)):
        span = slice(bounds[row], bounds[row + 1])
        values, columns = data[span], indices[span]
        counts, genes = packed_data[span], packed_indices[span]
        if len(columns) != span.stop - span.start or (len(columns) and columns[-1] >= width):
            return False
        total, faults = np.uint32(0), np.uint32(0)
        for entry in range(len(values)):
            value = values[entry]
            count = _as_count(value)
            counts[entry], genes[entry] = count, columns[entry]
            total = np.uint32(total + np.uint32(count))
            faults = np.uint32(faults | np.uint32(count != value))
        later = columns[1:]
        for entry in range(len(later)):
            faults = np.uint32(faults | np.uint32(later[entry] <= columns[entry]))
        if faults:
            return False
        sums[row] = total
    return True


@njit(cache=True, nogil=True)
def _take(
    data: Floats,
    indices: Ints,
    bounds: Ints,
    rows: Ints,
    places: Ints,
    new_data: Floats,
    new_indices: Ints,
    new_bounds: Ints,
) -> None:
    kept = np.uint64(0)
    for position, row in enumerate(rows):
        # Every value is copied, and the next overwrites it unless its column is wanted.
        for entry in range(np.uint64(bounds[row]), np.uint64(bounds[row + 1])):
            place = places[indices[entry]]
            new_data[kept], new_indices[kept] = data[entry], place
            kept += np.uint64(place >= 0)
        new_bounds[position + 1] = kept


@njit(cache=True, nogil=True)
def _look_up(data: Floats, bounds: Ints, table: Floats, found: Floats, others: Ints) -> int:
    width, missed = table.shape[1], 0
    for row in range(len(table)):
        known = table[row]
        for entry in range(np.uint64(bounds[row]), np.uint64(bounds[row + 1])):
            value = data[entry]
            if 1 <= value <= width and value == np.int32(value):
                found[entry] = known[np.uint32(np.int32(value) - 1)]
            else:
                others[missed] = entry
                missed += 1
    return missed


@njit(cache=True, nogil=True)
def _tally(data: Floats, indices: Ints, table: Ints, others: Ints) -> int:
    missed = 0
    for entry, value in enumerate(data):
        if 1 <= value <= table.shape[1] and value == np.int32(value):
            table[indices[entry], np.uint32(np.int32(value) - 1)] += 1
        else:
            others[missed] = entry
            missed += 1
    return missed
