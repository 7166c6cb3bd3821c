"""Rows of cells, as a matrix with a row or a column for each algorithm."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice

import numpy as np

from combo_bounds.core._bits import Array
from combo_bounds.core._budget import progress
from combo_bounds.core._errors import InputError
from combo_bounds.core._limits import check_shape
from combo_bounds.core._matrix import LossMatrix, Reading, with_reading
from combo_bounds.io._layout import Layout, could_be_numbering, find_layout, has_names, is_comment
from combo_bounds.io._rows import Row, filled_width, take_head
from combo_bounds.io._spelling import is_bit, is_word, read_bits, read_name, show_cell

_PROGRESS_EVERY = 256


@dataclass
class _Body:
    """The rows under the header. The first column stays text until all of it has been seen."""

    lines: list[int] = field(default_factory=list)
    first_column: list[str] = field(default_factory=list)
    other_columns: bytearray = field(default_factory=bytearray)
    comments: list[int] = field(default_factory=list)


def wide_matrix(
    table: Iterable[Row], where: str, reading: Reading, header: bool | None, names: bool | None
) -> LossMatrix:
    """The matrix that ``table`` spells. ``where`` names its file in messages."""
    rows = (row for row in table if filled_width(row.cells))
    head = take_head(rows)
    if not head:
        raise InputError(f"{where} is empty")
    layout = find_layout(head, header, where)
    del head[: len(layout.titles) + bool(layout.header)]
    doubted = head[0] if header is None and layout.header is None else None
    if doubted:
        _check_first_row(doubted, layout, where)
    body = _read_body(chain(head, rows), layout, where, reading, names)
    if not body.lines:
        raise InputError(f"{where} has no rows of zeros and ones")

    if layout.header and layout.header_is_short and names is False:
        raise InputError(
            f"{where}, line {layout.header.line} is one cell shorter than the rows below it, "
            "which fits only a table with a column of names; drop --no-names"
        )
    named = names
    if named is None:
        named = layout.width - layout.margin > 1 and has_names(
            body.first_column, layout.header, where
        )
    cells = _cells(body, layout, where, named, hint=names is None)
    matrix = _named_matrix(cells, body, layout, where, reading, named)
    return with_reading(matrix, reading.noting(*_notes(body, layout, named, doubted)))


def _check_first_row(row: Row, layout: Layout, where: str) -> None:
    """A fault in the first row may mean that it is a header."""
    try:
        _row_bits(row, layout, where)
    except InputError as error:
        raise InputError(f"{error}. If that line is a header, pass --header") from None


def _read_body(
    rows: Iterator[Row], layout: Layout, where: str, reading: Reading, names: bool | None
) -> _Body:
    body = _Body()
    columns = layout.width - layout.margin - (names is not False)
    for row in rows:
        try:
            body.other_columns += _row_bits(row, layout, where)
        except InputError:
            # A row as wide as the table may be an algorithm whose name starts with #.
            if filled_width(row.cells) == layout.width or not is_comment(row):
                raise
            body.comments.append(row.line)
            continue
        body.first_column.append(row.cells[layout.margin])
        body.lines.append(row.line)
        count = len(body.lines)
        shape = (count, columns) if reading.rows == "algorithms" else (columns, count)
        check_shape(*shape, f"{where}, up to line {row.line},")
        if count % _PROGRESS_EVERY == 1:
            progress("reading")
    return body


def _row_bits(row: Row, layout: Layout, where: str) -> bytes:
    """The losses in all columns but the first."""
    cells, margin, width = row.cells, layout.margin, layout.width
    if len(cells) < width or filled_width(cells) > width:
        count = filled_width(cells)
        raise InputError(
            f"{where}, line {row.line} has {count:,} cell{'s' * (count != 1)}, "
            f"and the table has {width:,} columns"
        )
    if filled := filled_width(cells[:margin]):
        raise InputError(
            f"{where}, line {row.line}, column {filled} is {show_cell(cells[filled - 1])}, "
            "but that column is empty in the rows above"
        )
    bits = read_bits(cells[margin + 1 : width])
    if bits is None:
        column = next(c for c in range(margin + 1, width) if not is_bit(cells[c]))
        hint = ", and only the first column may hold names" if is_word(cells[column]) else ""
        raise InputError(_wrong_cell(where, row.line, column, cells[column], layout) + hint)
    return bits


def _wrong_cell(where: str, line: int, column: int, cell: str, layout: Layout) -> str:
    label = layout.header.cells[column - layout.margin] if layout.header else ""
    return (
        f"{where}, line {line}, column {column + 1}{f' ({show_cell(label)})' if label else ''} "
        f"is {show_cell(cell) if cell.strip() else 'empty'}; every cell must be 0 or 1"
    )


def _cells(body: _Body, layout: Layout, where: str, named: bool, hint: bool) -> Array:
    others = np.frombuffer(body.other_columns, bool).reshape(len(body.lines), -1)
    if named:
        if not others.size:
            raise InputError(f"{where} has only one column, so it has names but no losses")
        return others
    first = read_bits(body.first_column)
    if first is None:
        row = next(row for row, cell in enumerate(body.first_column) if not is_bit(cell))
        message = _wrong_cell(where, body.lines[row], layout.margin, body.first_column[row], layout)
        if hint and others.size:
            message += ". If that column holds names, pass --names"
        raise InputError(message)
    cells = np.column_stack((np.frombuffer(first, bool), others))
    body.other_columns = bytearray()  # frees a byte a cell before LossMatrix takes its own
    return cells


def _named_matrix(
    cells: Array, body: _Body, layout: Layout, where: str, reading: Reading, named: bool
) -> LossMatrix:
    by_algorithm = reading.rows == "algorithms"
    row_names = column_names = None
    if named:
        row_names = _names(
            body.first_column,
            cells if by_algorithm else None,
            lambda row: f"line {body.lines[row]}, column {layout.margin + 1}",
            where,
        )
    if header := layout.header:
        first = layout.margin + named + 1 - layout.header_is_short
        column_names = _names(
            islice(header.cells, named, None),
            None if by_algorithm else cells.T,
            lambda column: f"line {header.line}, column {first + column}",
            where,
        )
    if by_algorithm:
        return LossMatrix(cells, algorithms=row_names, objects=column_names, values=reading.values)
    return LossMatrix(cells.T, algorithms=column_names, objects=row_names, values=reading.values)


def _names(
    cells: Iterable[str], algorithms: Array | None, place: Callable[[int], str], where: str
) -> list[str]:
    """The names in ``cells``. Only equal ``algorithms`` may share one; objects never may."""
    names: list[str] = []
    first_use: dict[str, int] = {}
    for position, cell in enumerate(cells):
        if not cell.strip():
            raise InputError(f"{where}, {place(position)} is empty, and should hold a name")
        names.append(read_name(cell))
        earlier = first_use.setdefault(names[-1], position)
        if earlier != position and (
            algorithms is None or not np.array_equal(algorithms[earlier], algorithms[position])
        ):
            what = "two objects" if algorithms is None else "two different algorithms"
            raise InputError(
                f"{where}, {place(position)} repeats the name {show_cell(names[-1])} "
                f"from {place(earlier)}; {what} cannot share a name"
            )
    return names


def _notes(body: _Body, layout: Layout, named: bool, doubted: Row | None) -> Iterator[str]:
    header = f"Line {layout.header.line} is the header" if layout.header else "There is no header"
    names = f"column {layout.margin + 1} holds names" if named else "no column holds names"
    yield f"{header}, and {names}."
    if layout.margin:
        yield f"The columns before column {layout.margin + 1} are empty, and were skipped."
    if doubted and could_be_numbering(doubted.cells[layout.margin : layout.width]):
        yield f"Line {doubted.line} is read as losses; if it numbers the columns, pass --header."
    if skipped := [row.line for row in layout.titles] + body.comments:
        text = f" ({show_cell(layout.titles[0].cells[0])})" if layout.titles else ""
        if len(skipped) == 1:
            yield f"Line {skipped[0]}{text} was skipped as a title or comment."
        else:
            yield f"{len(skipped):,} title or comment lines were skipped, from line {skipped[0]}."
