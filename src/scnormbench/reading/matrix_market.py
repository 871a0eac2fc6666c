"""Matrix Market files. A block of lines is parsed at a time, in half the memory of all."""

import io
import re
from pathlib import Path
from typing import IO

import numpy as np
from numba import njit
from scipy import sparse
from scipy.io import mmread

from scnormbench.arrays import Ints
from scnormbench.errors import InputError
from scnormbench.reading.parsed import check_size, compact
from scnormbench.reading.streams import open_bytes, reading

BLOCK_BYTES, LINE_BYTES = 2 << 20, 1 << 20
# Any number of so many digits fits in 32 bits.
MOST_DIGITS = 9


def read_matrix(path: Path) -> sparse.spmatrix:
    """As the file has it, compressed along the side by which its entries are sorted."""
    with reading(path), open_bytes(path) as stream:
        shape, declared, is_dense, is_symmetric = _header(stream, path)
        rows, columns, values = (np.empty(declared, np.int32) for _ in range(3))
        seen, span = 0, slice(0, 0)
        # While the entries come by column, their numbers do for `columns`, which takes no memory.
        sizes, last, is_by_column = np.zeros(shape[1], np.int64), 0, not is_symmetric
        while block := stream.read(BLOCK_BYTES) + stream.readline(LINE_BYTES):
            count, piece = _parse(block, shape, seen if is_dense else None, path)
            if (seen := seen + count) > declared:
                break
            span = slice(span.stop, span.stop + piece.nnz)
            rows[span], own = piece.coords
            if is_by_column and (np.diff(own, prepend=last) < 0).any():
                columns[: span.start], is_by_column = (
                    np.repeat(np.arange(shape[1], dtype=np.int32), sizes),
                    False,
                )
            if not is_by_column:
                columns[span] = own
            elif len(own):
                sizes[last : own[-1] + 1] += np.diff(own.searchsorted(np.arange(last, own[-1] + 2)))
                last = own[-1]
            data = compact(piece.data)
            if not np.can_cast(data.dtype, values.dtype):
                earlier, values = (
                    values[: span.start],
                    np.empty(declared, np.result_type(values, data)),
                )
                values[: span.start] = earlier
            values[span] = data
    if seen != declared:
        fault = f"it declares {declared:,} entries and has {'more' if seen > declared else seen}"
        raise InputError(f"{path} is truncated or damaged: {fault}; copy or download it again")
    rows, columns, values = rows[: span.stop], columns[: span.stop], values[: span.stop]
    if is_by_column:
        return sparse.csc_matrix((values, rows, np.append(0, sizes.cumsum())), shape)
    matrix = sparse.csr_matrix((values, (rows, columns)), shape)
    return (matrix + matrix.T - sparse.tril(sparse.triu(matrix))) if is_symmetric else matrix


def _header(stream: IO[bytes], path: Path) -> tuple[tuple[int, int], int, bool, bool]:
    """The shape, the number of entries, and whether the file is dense and symmetric."""
    lines = (line for line in iter(lambda: stream.readline(LINE_BYTES), b"") if line.strip())
    kind = re.search(rb"matrix\s+(coordinate|array)\s+(\w+)\s+([\w-]+)", next(lines, b"").lower())
    if not kind:
        raise InputError(f"{path} lacks the first line of a Matrix Market file, %%MatrixMarket")
    is_dense, is_symmetric = kind[1] == b"array", kind[3] != b"general"
    if kind[2] in (b"pattern", b"complex") or b"skew" in kind[3] or (is_dense and is_symmetric):
        raise InputError(f"{path} is a {kind[0].decode()!r} file, which holds no counts")
    size = next((line for line in lines if not line.startswith(b"%")), b"")
    if len(size.split()) != (2 if is_dense else 3) or b"-" in size:
        raise InputError(f"{path} is damaged: it has no line with its size")
    rows, columns, *rest = (int(float(number)) for number in size.split())
    count = rest[0] if rest else rows * columns
    check_size(path, (rows, columns), count)
    return (rows, columns), count, is_dense, is_symmetric


def _parse(
    block: bytes, shape: tuple[int, int], dense_from: int | None, path: Path
) -> tuple[int, sparse.coo_array]:
    """The number of entries in whole lines, and the entries."""
    whole = np.empty((3, len(block) // len("1 1 1") + 1), np.int32)
    if dense_from is None and (lines := _plain_lines(np.frombuffer(block, np.uint8), whole)) >= 0:
        return lines, sparse.coo_array((whole[2, :lines], tuple(whole[:2, :lines] - 1)), shape)
    marks = block.translate(None, b"0123456789 \t\r")
    if marks.translate(None, b".eE+-\n"):
        block = re.sub(rb"(?m)^%.*", b"", block)
        if odd := re.search(rb"[^\d.eE+\-\s]\S*", block):
            word, cause = odd[0][:20].decode(errors="replace"), "a missing value (NaN) or damage"
            raise InputError(f"{path} has {word!r} among its numbers: {cause}")
    if dense_from is not None:
        values = np.array(block.split(), dtype=np.float64)
        filled = np.flatnonzero(values)
        places = np.divmod(dense_from + filled, shape[0])[::-1]
        return len(values), sparse.coo_array((values[filled], places), shape)
    breaks = marks.count(b"\n")
    lines, kind = breaks + (block[-1:] != b"\n"), b"integer" if breaks == len(marks) else b"real"
    start = b"%%%%MatrixMarket matrix coordinate %b general\n%d %d %d\n" % (kind, *shape, lines)
    try:
        if b"+" in marks and re.search(rb"e\+\d+[ \t]+\d", block):
            raise ValueError("R writes row 100000 as 1e+05")
        piece = mmread(io.BytesIO(b"".join((start, block, b"\n"))), spmatrix=False)
    except ValueError:  # Blank lines spoil the count, too.
        table = np.loadtxt(io.BytesIO(block), ndmin=2) if block.strip() else np.empty((0, 3))
        piece = sparse.coo_array((table[:, 2], tuple(table[:, :2].astype(int).T - 1)), shape)
    return piece.nnz, piece


@njit(cache=True, nogil=True)
def _plain_lines(text: Ints, table: Ints) -> int:
    """Fill a column of `table` for each line, if all are three whole numbers. Otherwise give -1.

    Nearly every file of counts is like that, and SciPy takes three times as long over it.
    """
    lines = fields = digits = number = 0
    for byte in text:
        if ord("0") <= byte <= ord("9"):
            number, digits = 10 * number + byte - ord("0"), digits + 1
            continue
        if digits:
            if digits > MOST_DIGITS or fields == 3:
                return -1
            table[fields, lines] = number
            fields, digits, number = fields + 1, 0, 0
        if byte == ord("\n") and fields == 3:
            lines, fields = lines + 1, 0
        elif byte != ord(" ") and byte != ord("\t") and byte != ord("\r"):
            return -1
    return -1 if fields or digits else lines
