"""Data frames and sparse matrices, known by what they offer, so that none is a dependency."""

from typing import Any

from combo_bounds.core._limits import check_shape


def split_frame(
    data: Any, columns: int | None = None
) -> tuple[Any, list[str] | None, list[str] | None]:
    """The cells, and the names of the rows and of the columns where the table has them.

    The rows are named by a first column of text, or else by a pandas index. Where the cells may be
    text too, ``columns`` says how many of them a row has.
    """
    if len(getattr(data, "shape", ())) != 2:
        return data, None, None
    if hasattr(data, "toarray"):
        check_shape(*data.shape)
        return data.toarray(), None, None
    if not (hasattr(data, "columns") and hasattr(data, "to_numpy")) or 0 in data.shape:
        return data, None, None
    check_shape(*data.shape)
    by_position = getattr(data, "iloc", data)
    first, row_names = list(by_position[:, 0]), _labels(getattr(data, "index", None))
    is_text = all(isinstance(cell, str) for cell in first)
    if data.shape[1] > 1 and (
        is_text if columns is None else data.shape[1] == columns + 1 and is_text
    ):
        data, row_names = by_position[:, 1:], first
    return data.to_numpy(), row_names, _labels(data.columns)


def _labels(axis: Any) -> list[str] | None:
    if axis is None or list(axis) == list(range(len(axis))):  # pandas' stand-in for no names
        return None
    return list(map(str, axis))
