"""How the user asked for an input to be read, and the last steps that every layout shares.

A reader turns each cell into 0, 1 or ``MISSING``. Polarity, orientation and the policy for missing
cells are then applied here, so that they mean the same in every format.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from combo_bounds.core._bits import Array
from combo_bounds.core._errors import InputError
from combo_bounds.core._limits import check_shape
from combo_bounds.core._matrix import LossMatrix, Reading, with_reading
from combo_bounds.core._numbers import key_text
from combo_bounds.io._spelling import is_blank, read_bit, read_bits, read_number, show_cell

MISSING = 2

MISSING_HINT = "; to allow missing cells, pass --missing errors or --missing drop"


@dataclass(frozen=True)
class Request:
    where: str
    """The input's name in messages."""
    source: str | None
    values: str | None
    rows: str
    header: bool | None
    names: bool | None
    missing: str | None
    threshold: Fraction | None
    columns: tuple[str | None, str | None, str | None]
    """A long table's columns for the algorithm, the object and the value."""
    labels: str | None

    @property
    def is_strict(self) -> bool:
        return self.missing is None and self.threshold is None

    def code(self, cell: str) -> int | None:
        """0, 1 or ``MISSING``; None if the cell is not allowed."""
        if self.threshold is not None and (score := read_number(cell)) is not None:
            return int(score >= float(self.threshold))
        if (bit := read_bit(cell)) is not None:
            return bit
        return MISSING if self.missing and is_blank(cell) else None

    def codes(self, cells: Sequence[str]) -> bytes | None:
        bits = read_bits(cells) if self.threshold is None else None
        if bits is not None or self.is_strict:
            return bits
        codes: list[Any] = list(map(self.code, cells))
        return None if None in codes else bytes(codes)

    def wrong_cell(self, place: str, cell: str) -> str:
        """The message for a cell that is not allowed, with the option that would allow it."""
        rule = "0 or 1" if self.threshold is None else "a number"
        hint = MISSING_HINT if is_blank(cell) else ""
        if read_number(cell) is not None:
            hint = "; if the cells are scores, pass --threshold"
        shown = show_cell(cell) if cell.strip() else "empty"
        return f"{self.where}, {place} is {shown}; every cell must be {rule}{hint}"

    def check_shape(self, rows: int, columns: int, place: str = "") -> None:
        shape = (rows, columns) if self.rows == "algorithms" else (columns, rows)
        check_shape(*shape, self.where + place)

    def polarity(self, layout: str) -> str:
        """What a 1 means. Only layouts with a settled convention have a default."""
        if self.values:
            return self.values
        if self.threshold is not None:
            raise InputError(
                f"{self.where}: with --threshold, pass --values correct if high scores are good, "
                "or --values errors if they are losses"
            )
        if layout in ("long", "nested"):
            raise InputError(
                f"{self.where} is a {'long table' if layout == 'long' else 'JSON mapping'}, which "
                "does not say what 1 or true means; pass --values correct or --values errors"
            )
        return "correct" if layout == "py-irt" else "errors"

    def matrix(
        self,
        layout: str,
        codes: Array,
        row_names: Sequence[str] | None,
        column_names: Sequence[str] | None,
        notes: Sequence[str] = (),
    ) -> LossMatrix:
        values, notes = self.polarity(layout), list(notes)
        algorithms, objects = row_names, column_names
        if self.rows == "objects":
            codes, algorithms, objects = codes.T, column_names, row_names
        if self.threshold is not None:
            notes.append(f"Scores of at least {key_text(self.threshold)} were read as 1.")
        if self.missing and (absent := codes == MISSING).any():
            count = f"{int(absent.sum()):,} missing cell{'s' * int(absent.sum() > 1)}"
            if self.missing == "errors":
                codes = np.where(absent, np.uint8(values == "errors"), codes)
                notes.append(f"{count} counted as errors.")
            else:
                kept = np.flatnonzero(~absent.any(axis=0)).tolist()
                if not kept:
                    raise InputError(
                        f"{self.where}: every object has a missing cell to drop it for"
                    )
                total, codes = codes.shape[1], codes[:, kept]
                objects = [objects[x] if objects else f"x{x}" for x in kept]
                notes.append(f"Dropped {total - len(kept):,} of {total:,} objects for {count}.")
        try:
            matrix = LossMatrix(
                codes.view(bool), algorithms=algorithms, objects=objects, values=values
            )
        except InputError as error:
            raise InputError(f"{self.where}: {error}") from None
        return with_reading(matrix, Reading(values, self.rows, self.source, tuple(notes), layout))
