"""Rows of zeros and ones, packed 64 to a word."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


def pack(rows: Array) -> Array:
    """Column x becomes bit x % 64 of word x // 64."""
    packed = np.zeros((len(rows), 8 * max(1, -(-rows.shape[1] // 64))), np.uint8)
    packed[:, : -(-rows.shape[1] // 8)] = np.packbits(rows, axis=1, bitorder="little")
    return packed.view("<u8")


def unpack(words: Array, columns: int) -> Array:
    as_bytes = np.ascontiguousarray(words).view(np.uint8)
    return np.unpackbits(as_bytes, axis=-1, count=columns, bitorder="little")


def count_ones(words: Array) -> Array:
    return np.bitwise_count(words).sum(axis=-1, dtype=np.int64)


def group_equal_rows(rows: Array) -> tuple[Array, Array]:
    """The first row of each group of equal rows, in input order, and the group of every row."""
    rows = np.ascontiguousarray(rows)
    whole_rows = rows.view(np.dtype((np.void, rows.shape[1] * rows.itemsize))).ravel()
    _, first, group = np.unique(whole_rows, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return first[order], np.argsort(order)[group]
