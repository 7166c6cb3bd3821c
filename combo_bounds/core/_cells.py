"""Checking what a caller hands over as a table of losses, and its names."""

from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any

import numpy as np

from combo_bounds.core._bits import Array
from combo_bounds.core._errors import InputError
from combo_bounds.core._frames import axis_labels
from combo_bounds.core._limits import check_shape

_TWO_CODINGS = {frozenset({0, 1}), frozenset({-1, 1})}


def as_table(data: Any, what: str, dtype: type | None = None) -> Array:
    """``data`` as a two-dimensional array with at least one cell."""
    if isinstance(data, list | tuple) and all(
        isinstance(r, list | tuple | np.ndarray) for r in data
    ):
        widths = [np.size(row) if isinstance(row, np.ndarray) else len(row) for row in data]
        for index, width in enumerate(widths):
            if width != widths[0]:
                raise InputError(
                    f"{what} is ragged: row {index} has {width} cells, and row 0 has {widths[0]}"
                )
        check_shape(len(data), widths[0] if data else 0, what)
    if isinstance(data, list | tuple) and data and hasattr(data[0], "iloc"):
        orders = {tuple(axis_labels(getattr(row, "index", None)) or ()) for row in data}
        if len(orders) > 1:
            raise InputError(f"the rows of {what} differ in their index; join them in a data frame")
    try:
        table = np.asarray(data, dtype)
    except (ValueError, TypeError) as error:
        raise InputError(f"{what} is not a rectangular table: {error}") from None
    if table.size == 0:
        raise InputError(f"{what} is empty")
    if table.ndim != 2:
        hint = "; to read a file, call read_matrix" if isinstance(data, str) else ""
        raise InputError(
            f"{what} must have two dimensions, algorithms × objects, and has {table.ndim}{hint}"
        )
    check_shape(len(table), table.shape[1], what)
    # NumPy would drop a mask, or turn every number into text because one cell is text.
    if np.ma.is_masked(data):
        return np.array(data.tolist(), object)
    if isinstance(data, list | tuple) and (
        table.dtype.kind in "US" or any(map(np.ma.is_masked, data))
    ):
        return np.array([none_for_masked(row) for row in data], object)
    return table


def none_for_masked(cells: Any) -> Any:
    return cells.tolist() if np.ma.is_masked(cells) else cells


def read_names(names: Iterable[Any] | None, count: int, prefix: str, what: str) -> tuple[str, ...]:
    """The given names as text, or ``prefix`` and the position."""
    if names is None:
        return tuple(f"{prefix}{index}" for index in range(count))
    if isinstance(names, str) or not isinstance(names, Iterable):
        raise InputError(f"the names of the {what} must be a list, not {names!r}")
    texts = tuple(map(str, names))
    if len(texts) != count:
        raise InputError(f"there are {count} {what} and {len(texts)} names for them")
    return texts


def binary_cells(table: Array, algorithms: Sequence[str], objects: Sequence[str]) -> Array:
    """The table as booleans, or an error that names its first cell that is not 0 or 1."""
    if table.dtype == bool:
        return table
    if table.dtype.kind in "iuf":
        valid = table == 0
        valid |= table == 1
    else:
        valid = np.frompyfunc(_is_binary, 1, 1)(table).astype(bool)
    if not valid.all():
        row, column = divmod(int(np.argmin(valid)), table.shape[1])
        raise InputError(
            f"row {row} ({algorithms[row]!r}), column {column} ({objects[column]!r}) "
            f"is {table.item(row, column)!r}; every cell must be 0 or 1"
        )
    return table == 1


def _is_binary(cell: Any) -> bool:
    return isinstance(cell, int | float | np.number | np.bool_) and cell in (0, 1)


def is_missing(cell: Any) -> bool:
    """Whether a cell is None, NaN or pandas' NA, whose comparisons give no truth value."""
    equals_itself = cell == cell
    return cell is None or not isinstance(equals_itself, bool | np.bool_) or not equals_itself


def coding_fault(answers: set[Any], labels: set[Any], objects: int) -> str | None:
    """How an algorithm's numbers fail to be the labels' classes, if they plainly do."""
    if not all(isinstance(label, Real) and label % 1 == 0 for label in labels):
        return None
    for answer in answers:
        if isinstance(answer, float | np.floating) and not float(answer).is_integer():
            return f"holds {answer}, and the labels are whole numbers; turn scores into classes"
    shifted = [{label + step for label in labels} for step in (-1, 1)]
    is_recoded = answers in shifted or {frozenset(answers), frozenset(labels)} == _TWO_CODINGS
    # With few objects a class, the sets may differ so by chance.
    if is_recoded and 1 < len(labels) <= objects / 5:
        return (
            f"has the classes {min(answers):g} to {max(answers):g}, and the labels have "
            f"{min(labels):g} to {max(labels):g}; number them alike"
        )
    return None
