"""Reading a loss matrix: from the kind of file, to its layout, to the reader for that."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from combo_bounds.core._errors import InputError
from combo_bounds.core._frames import is_frame
from combo_bounds.core._matrix import POLARITIES, LossMatrix, with_reading
from combo_bounds.core._numbers import Rational, read_rational
from combo_bounds.io._arrays import mat_matrix, npy_matrix, npz_matrix, table_matrix
from combo_bounds.io._bit_strings import bit_string_matrix, looks_like_bit_strings
from combo_bounds.io._delimited import delimited_rows
from combo_bounds.io._frame_rows import frame_rows
from combo_bounds.io._json_forms import json_matrix, looks_like_json
from combo_bounds.io._long import FLAGS, find_columns, find_long_header, long_matrix
from combo_bounds.io._predictions import predictions_matrix
from combo_bounds.io._request import Request
from combo_bounds.io._rows import Row, filled_width, take_head
from combo_bounds.io._source import open_lines, path_text
from combo_bounds.io._spelling import show_cell
from combo_bounds.io._wide import refuse_predictions, wide_matrix
from combo_bounds.io._workbook import open_sheet

_WORKBOOKS = (".xlsx", ".xlsm")
_ARCHIVES = (".npz", ".mat")
_UNREAD = {
    **dict.fromkeys((".xls", ".ods", ".numbers", ".parquet", ".pkl"), "save it as CSV or xlsx"),
    **dict.fromkeys((".gz", ".bz2", ".xz", ".zip"), "unpack it, or pipe it to standard input"),
}


def read_matrix(
    source: Any,
    *,
    values: str | None = None,
    rows: str = "algorithms",
    encoding: str = "utf-8-sig",
    header: bool | None = None,
    names: bool | None = None,
    missing: str | None = None,
    threshold: Rational | None = None,
    labels: str | None = None,
    algorithm_column: str | None = None,
    object_column: str | None = None,
    value_column: str | None = None,
    sheet: str | None = None,
    variable: str | None = None,
) -> LossMatrix:
    """The matrix in a file, in standard input (``"-"``), or in an array or a data frame.

    ``values`` says what a 1 means, ``errors`` or ``correct``, and ``rows`` what a row is,
    ``algorithms`` or ``objects``. ``header`` and ``names`` say whether a table has a header line
    and a first column of names; None infers it, and refuses a table that leaves it in doubt.

    ``missing`` is ``errors`` to count missing cells so, or ``drop`` to drop their objects. Scores
    of at least ``threshold`` are read as 1. ``labels`` names the column of true labels in a table
    of predictions, the three ``_column`` arguments those of a long table, and ``sheet`` and
    ``variable`` a part of a workbook or an archive. The result's ``reading`` records what was done.

    >>> read_matrix("fixtures/forms/clean.csv").algorithms
    ('tree', 'forest', 'svm')
    """
    for flag, given, allowed in (
        ("--values", values, (*POLARITIES, None)),
        ("--rows", rows, ("algorithms", "objects")),
        ("--missing", missing, ("errors", "drop", None)),
    ):
        if given not in allowed:
            raise InputError(f"{flag} must be {allowed[0]!r} or {allowed[1]!r}, not {given!r}")
    for flag, setting in (("header", header), ("names", names)):
        if setting is not None and not isinstance(setting, bool):
            raise InputError(f"{flag} must be True, False or None, not {setting!r}")
    in_memory = isinstance(source, list | tuple) or hasattr(source, "shape")
    path = "" if in_memory else path_text(source)
    where = {"": "the table", "-": "standard input"}.get(path, path)
    columns = _text(algorithm_column), _text(object_column), _text(value_column)
    least = None if threshold is None else read_rational(threshold, "the threshold")
    if least is not None and abs(least) > 10**300:
        raise InputError("the threshold is outside the range of floats")
    name = os.path.basename(where) if path else None
    request = Request(
        where, name, values, rows, header, names, missing, least, columns, _text(labels)
    )

    suffix = os.path.splitext(path)[1].lower()
    is_array = (in_memory and not is_frame(source)) or suffix in (".npy", *_ARCHIVES)
    for flag, option, applies in (
        ("--sheet", sheet, suffix in _WORKBOOKS),
        ("--variable", variable, suffix in _ARCHIVES),
        ("--header", header or None, not is_array and not in_memory),
        ("--names", names or None, not is_array),
        ("--labels", labels, not is_array and not any(columns)),
        *((flag, column, not is_array) for flag, column in zip(FLAGS, columns, strict=True)),
    ):
        if option is not None and not applies:
            raise InputError(f"{flag} does not apply to {where}")
    if is_frame(source) and in_memory:
        return _from_frame(source, request)
    if in_memory:
        return table_matrix(source, request)
    if suffix in _UNREAD:
        raise InputError(f"{where} is a {suffix} file, which is not read; {_UNREAD[suffix]}")
    if suffix == ".npy":
        return npy_matrix(path, request)
    if suffix in _ARCHIVES:
        return (npz_matrix if suffix == ".npz" else mat_matrix)(path, variable, request)
    if suffix in _WORKBOOKS:
        with open_sheet(path, sheet, where) as (title, cells):
            matrix = _from_rows(cells, request, ragged=True)
        return with_reading(matrix, matrix.reading.noting(f"The sheet is {show_cell(title)}."))
    with open_lines(path, encoding, where) as lines:
        return _from_text(lines, request, is_json=suffix in (".json", ".jsonl", ".ndjson"))


def _text(column: Any) -> str | None:
    return None if column is None else str(column)


def _from_frame(frame: Any, request: Request) -> LossMatrix:
    headings = list(map(str, frame.columns))
    levels = [str(name) for name in getattr(getattr(frame, "index", None), "names", ()) if name]
    by_columns = request.labels or any(request.columns)
    if by_columns or (
        len(headings) <= 100 and find_columns(levels + headings, request, "the header")
    ):
        return _from_rows(frame_rows(frame), request)
    if not request.values:
        refuse_predictions(Row(1, headings), request.where)
    return table_matrix(frame, request)


def _from_text(lines: Iterator[str], request: Request, is_json: bool) -> LossMatrix:
    head = take_head(lines)
    lines = chain(head, lines)
    first = next((line for line in head if line.strip()), "")
    if first and (is_json or looks_like_json(first)):
        if request.labels:
            raise InputError(f"--labels is for tables, and {request.where} is JSON")
        return json_matrix(lines, request)
    by_columns = bool(request.labels) or any(request.columns)
    if not by_columns and request.threshold is None and looks_like_bit_strings(head):
        return bit_string_matrix(lines, request)
    return _from_rows(delimited_rows(lines, request.where, request.labels), request)


def _from_rows(table: Iterable[Row], request: Request, ragged: bool = False) -> LossMatrix:
    """``ragged`` rows leave out their empty last cells, as a workbook's do."""
    rows: Iterator[Row] = (row for row in table if filled_width(row.cells))
    head = take_head(rows)
    if not head:
        raise InputError(f"{request.where} is empty")
    if ragged:
        width = max(len(row.cells) for row in head)
        rows = (Row(line, cells + [""] * (width - len(cells))) for line, cells in chain(head, rows))
        head = take_head(rows)
    if request.labels:
        return predictions_matrix(chain(head, rows), request)
    if long := find_long_header(head, request):
        skipped, header, columns = long
        return long_matrix(chain(head[skipped:], rows), header, columns, request)
    return wide_matrix(head, rows, request)
