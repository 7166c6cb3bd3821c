"""A matrix put together from named cells that come in any order."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from combo_bounds.core._bits import Array
from combo_bounds.core._errors import InputError
from combo_bounds.core._matrix import LossMatrix
from combo_bounds.io._request import MISSING, MISSING_HINT, Request
from combo_bounds.io._spelling import show_cell

_ABSENT = 3


class Entries:
    """Rows and columns take the order in which their names first appear."""

    def __init__(self, request: Request) -> None:
        self._request, self._code = request, lru_cache(maxsize=256)(request.code)
        self._rows: dict[str, bytearray] = {}
        self._columns: dict[str, int] = {}

    @property
    def width(self) -> int:
        return len(self._columns)

    def add_row(self, name: str, place: str) -> bytearray:
        if name not in self._rows:
            self._rows[name] = bytearray()
            self._grown(name, place)
        return self._rows[name]

    def add(self, row: str, column: str, cell: str, place: str) -> None:
        codes = self.add_row(row, place)
        if column not in self._columns:
            self._columns[column] = len(self._columns)
            self._grown(column, place)
        x, code = self._columns[column], self._code(cell)
        if x >= len(codes):
            codes += bytes([_ABSENT]) * (x + 1 - len(codes))
        if code is None or codes[x] not in (_ABSENT, code):
            place += f"{', ' * bool(place)}the cell of {show_cell(row)} and {show_cell(column)}"
            if code is None:
                raise InputError(self._request.wrong_cell(place, cell))
            raise InputError(
                f"{self._request.where}, {place} is {show_cell(cell)}, but had another value "
                "before; keep one result for each pair"
            )
        codes[x] = code

    def matrix(self, layout: str, notes: Sequence[str] = ()) -> LossMatrix:
        request, rows, columns = self._request, list(self._rows), list(self._columns)
        if not columns:
            raise InputError(f"{request.where} holds no results")
        padded = b"".join(r.ljust(len(columns), bytes([_ABSENT])) for r in self._rows.values())
        codes = np.minimum(np.frombuffer(padded, np.uint8), MISSING).reshape(len(rows), -1)
        if codes.max() == MISSING:
            _refuse_respelling(rows, codes, request.where)
            _refuse_respelling(columns, codes.T, request.where)
        if not request.missing and codes.max() == MISSING:
            row, column = divmod(int(codes.argmax()), len(columns))
            raise InputError(
                f"{request.where} has no value for {show_cell(rows[row])} and "
                f"{show_cell(columns[column])}{MISSING_HINT}"
            )
        return request.matrix(layout, codes, rows, columns, notes)

    def _grown(self, name: str, place: str) -> None:
        if not name:
            raise InputError(f"{self._request.where}, {place or 'a key'} has an empty name")
        self._request.check_shape(len(self._rows), len(self._columns), ", so far,")


def _refuse_respelling(names: list[str], codes: Array, where: str) -> None:
    """One name in two spellings, such as 7 and 7.0, leaves gaps that --missing would fill."""
    first_use: dict[str, int] = {}
    for position, name in enumerate(names):
        plain = unicodedata.normalize("NFKC", name).casefold().strip().removesuffix(".0")
        earlier = first_use.setdefault(plain, position)
        if earlier != position and np.maximum(codes[earlier], codes[position]).min() == MISSING:
            raise InputError(
                f"{where} has results under both {show_cell(names[earlier])} and "
                f"{show_cell(name)}; spell them alike, or further apart if they are not the same"
            )
