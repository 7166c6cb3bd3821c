"""Forbidding sets: the errors of a row that some row below it avoids."""

import numpy as np

from combo_bounds.core._bits import Array, count_ones, pack
from combo_bounds.core._budget import progress, spend

_LARGEST_BLOCK = 4096
_WORDS_AT_ONCE = 1 << 17


def find_forbidding_sets(rows: Array, packed: Array) -> Array:
    """X′_a for every row, packed.

    Only minimal rows need to serve as the lower one. So rows are taken in blocks from the fewest
    errors up, and one that is already known to lie above another never joins a block.
    """
    errors = count_ones(packed)
    forbidding = np.zeros_like(packed)
    # Constant columns decide nothing, and the most even ones rule out pairs soonest.
    ones = rows.sum(axis=0, dtype=np.int64)
    varying = np.flatnonzero((ones > 0) & (ones < len(rows)))
    varying = varying[np.argsort(np.abs(2 * ones[varying] - len(rows)), kind="stable")]
    row_bytes = np.packbits(rows.take(varying, axis=1), axis=1, bitorder="little").T.copy()

    waiting, size = np.argsort(errors, kind="stable"), 64
    while len(waiting):
        progress("Comparing the algorithms", 1 - len(waiting) / len(rows))
        block, waiting = waiting[:size], waiting[size:]
        higher = np.flatnonzero(errors > errors[block[0]])
        if not len(higher):
            break
        index = _SubsetIndex(rows[block].T[varying])
        step = _WORDS_AT_ONCE // index.words
        for start in range(0, len(higher), step):
            part = higher[start : start + step]
            above, below = index.search(row_bytes, part, block)
            if len(above):
                avoided = np.zeros((len(above), rows.shape[1]), bool)
                avoided[:, varying] = index.avoided_by_any(below)
                forbidding[above] |= pack(avoided) & packed[above]
        waiting = waiting[~forbidding[waiting].any(axis=1)]
        size = min(2 * size, _LARGEST_BLOCK)
    return forbidding


class _SubsetIndex:
    """For a block of rows, the set of those that are correct on each object, as bits."""

    def __init__(self, columns: Array) -> None:
        self._correct = pack(columns == 0)
        self._everyone = pack(np.ones((1, columns.shape[1]), bool))
        self._tables: dict[int, Array] = {}
        self.words = self._everyone.shape[1]

    def _table(self, byte: int) -> Array:
        """For each pattern on eight objects, the block's rows whose errors lie within it."""
        if byte in self._tables:
            return self._tables[byte]
        table = self._everyone
        for correct in self._correct[8 * byte : 8 * byte + 8]:
            table = np.concatenate([table & correct, table])
        if byte < 256:  # searches rarely get further, and the tables would outgrow the matrix
            self._tables[byte] = table
        return table

    def search(self, row_bytes: Array, queries: Array, block: Array) -> tuple[Array, Array]:
        """The queries that have another row of the block below them, and those rows as bits."""
        below = np.repeat(self._everyone, len(queries), axis=0)
        _, own, bit = np.intersect1d(queries, block, assume_unique=True, return_indices=True)
        below[own, bit >> 6] ^= np.uint64(1) << (bit & 63).astype(np.uint64)
        for byte, patterns in enumerate(row_bytes):
            spend(2e-5 + 6e-10 * below.size)
            below &= self._table(byte).take(patterns[queries], axis=0)
            if byte % 3 == 2 or byte == len(row_bytes) - 1:
                alive = np.bitwise_or.reduce(below, axis=1) != 0
                queries, below = queries[alive], below[alive]
                if not len(queries):
                    break
        return queries, below

    def avoided_by_any(self, subsets: Array) -> Array:
        """For each subset of the block, the objects on which one of its rows is correct."""
        avoided = np.zeros((len(subsets), len(self._correct)), bool)
        for word in range(self.words):
            some = np.flatnonzero(subsets[:, word])
            step = max(1, 8 * _WORDS_AT_ONCE // len(self._correct))
            for start in range(0, len(some), step):
                part = some[start : start + step]
                spend(2e-9 * len(part) * len(self._correct))
                avoided[part] |= (subsets[part, word, None] & self._correct[:, word]) != 0
        return avoided
