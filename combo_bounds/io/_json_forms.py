"""JSON and JSON Lines: py-irt, long records, nested mappings and plain lists."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from combo_bounds.core._budget import progress
from combo_bounds.core._errors import InputError, LimitError
from combo_bounds.core._matrix import LossMatrix
from combo_bounds.io._entries import Entries
from combo_bounds.io._long import LONG_HINT, find_columns, long_note
from combo_bounds.io._request import Request
from combo_bounds.io._spelling import show_cell

MAX_DOCUMENT_LENGTH = 400_000_000

_OPENING = re.compile(r'\s*(\{\s*("|\}|$)|\[\s*([\[{\]]|([01]|true|false)\s*,|$))')

_CONSTANTS = {True: "true", False: "false", None: "null"}

Records = Iterator[tuple[str, Any]]
"""Each with its place in the file."""


class _Pairs(list[tuple[str, Any]]):
    """A JSON object with its repeated keys, of which a dict would silently keep the last."""


def looks_like_json(first_line: str) -> bool:
    return bool(_OPENING.match(first_line))


def json_matrix(lines: Iterator[str], request: Request) -> LossMatrix:
    records = _records(lines, request.where)
    place, first = next(records, ("", None))
    records = chain([(place, first)], records)
    if not isinstance(first, list):
        raise InputError(f"{request.where} holds no results: it needs JSON objects or lists")
    if not isinstance(first, _Pairs):
        return _lists(records, request)
    fields = dict(first)
    if "schema" in fields and isinstance(fields.get("matrix"), _Pairs):
        return _generated(fields, request)
    if "subject_id" in fields and "responses" in fields:
        return _py_irt(records, request)
    if fields.keys() in ({"columns", "index", "data"}, {"columns", "data"}, {"schema", "data"}):
        raise InputError(
            f"{request.where} is in pandas' split or table layout; save it with orient='index', "
            "or with orient='records' if it is a long table"
        )
    if all(isinstance(value, list) for value in fields.values()):
        if columns := find_columns(list(fields), request, place or "the record"):
            keys = [list(fields)[c] for c in columns]
            return _long(_by_rows(records, keys, request.where), keys, request)
        if not any(request.columns):
            return _nested(records, request)
    if columns := find_columns(list(fields), request, place or "the record"):
        return _long(records, [list(fields)[c] for c in columns], request)
    shown = ", ".join(map(show_cell, list(fields)[:8]))
    raise InputError(
        f"{request.where} has the keys {shown}, which fit neither py-irt nor a mapping from each "
        f"algorithm to its results{LONG_HINT}"
    )


def _records(lines: Iterator[str], where: str) -> Records:
    """The lines of JSON Lines, the items of a list, or else the one document."""
    filled = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    (number, first), second = next(filled), next(filled, None)
    if second and first.rstrip().endswith(("}", "]")) and second[1].lstrip().startswith(("{", "[")):
        for at, line in chain([(number, first), second], filled):
            progress("Reading")
            yield f"line {at}", _parse(line, where, at)
        return
    if second:
        text, length = [first, "\n" * (second[0] - number - 1), second[1]], 0
        for line in lines:
            text.append(line)
            if (length := length + len(line)) > MAX_DOCUMENT_LENGTH:
                raise LimitError(
                    f"{where} is one JSON document of over {MAX_DOCUMENT_LENGTH:,} characters, the "
                    "limit; JSON Lines has none"
                )
        first = "".join(text)
    document = _parse(first, where, number)
    if type(document) is list and all(isinstance(item, list) for item in document):
        yield from ((f"item {index}", item) for index, item in enumerate(document, 1))
    else:
        yield "", document


def _parse(text: str, where: str, line: int) -> Any:
    try:
        # Numbers stay as they were written, to be read like the cells of any other file.
        return json.loads(text.rstrip(), object_pairs_hook=_Pairs, parse_int=str, parse_float=str)
    except json.JSONDecodeError as error:
        place = f"line {line + error.lineno - 1}, column {error.colno}"
        raise InputError(f"{where}, {place} is not valid JSON: {error.msg}") from None
    except RecursionError:
        raise InputError(f"{where}, line {line} is nested too deeply") from None


def _text(value: Any) -> str:
    if isinstance(value, list):
        return "{…}" if isinstance(value, _Pairs) else "[…]"
    return value if isinstance(value, str) else _CONSTANTS.get(value) or str(value)


def _fields(record: Any, keys: list[str], place: str, where: str) -> list[Any]:
    """The values of ``keys``, of which all but the last are names."""
    found = []
    for key in keys:
        values = [v for k, v in record if k == key] if isinstance(record, _Pairs) else []
        if not values or any(value != values[0] for value in values):
            fault = "two different values for" if values else "no"
            raise InputError(f"{where}, {place or 'the record'} has {fault} {show_cell(key)}")
        if key != keys[-1] and not isinstance(values[0], str):
            raise InputError(
                f"{where}, {place}: {show_cell(key)} is {_text(values[0])}, not a name"
            )
        found.append(values[0])
    return found


def _add_results(entries: Entries, name: str, results: Any, place: str, request: Request) -> None:
    if not isinstance(results, list):
        raise InputError(
            f"{request.where}: the results of {show_cell(name)} are {show_cell(_text(results))}, "
            "and should be a mapping or a list"
        )
    entries.add_row(name, place)
    if not isinstance(results, _Pairs):
        # Not even --missing can tell which of its cells a short list lacks.
        if entries.width not in (0, len(results)):
            raise InputError(
                f"{request.where}: {show_cell(name)} has {len(results):,} results, and those "
                f"before it have {entries.width:,}; write null for each missing one"
            )
        prefix = "x" if request.rows == "algorithms" else "a"
        results = ((f"{prefix}{x}", value) for x, value in enumerate(results))
    for item, value in results:
        entries.add(name, item, _text(value), place)


def _py_irt(records: Records, request: Request) -> LossMatrix:
    request = replace(request, rows="algorithms")
    entries = Entries(request)
    for place, record in records:
        name, results = _fields(record, ["subject_id", "responses"], place, request.where)
        _add_results(entries, name, results, place, request)
    return entries.matrix("py-irt", ["It is in the py-irt layout."])


def _long(records: Records, keys: list[str], request: Request) -> LossMatrix:
    request = replace(request, rows="algorithms")
    request.polarity("long")
    entries = Entries(request)
    for place, record in records:
        algorithm, item, value = _fields(record, keys, place, request.where)
        entries.add(algorithm, item, _text(value), place)
    return entries.matrix("long", [long_note(keys)])


def _by_rows(records: Records, keys: list[str], where: str) -> Records:
    """The records of a long table that is stored by columns, as pandas' ``to_json`` does."""
    for place, record in records:
        columns = [_fields(record, [key], place, where)[0] for key in keys]
        if not all(isinstance(column, list) for column in columns):
            raise InputError(f"{where}, {place} does not hold columns, as the first record does")
        indices = [[k for k, _ in c] if isinstance(c, _Pairs) else len(c) for c in columns]
        if any(index != indices[0] for index in indices):
            raise InputError(f"{where}: the columns {', '.join(keys)} do not have the same rows")
        cells = ([v for _, v in c] if isinstance(c, _Pairs) else c for c in columns)
        for number, row in enumerate(zip(*cells, strict=True), 1):
            yield f"row {number}", _Pairs(zip(keys, row, strict=True))


def _nested(records: Records, request: Request) -> LossMatrix:
    request.polarity("nested")
    entries = Entries(request)
    for place, record in records:
        if not isinstance(record, _Pairs):
            raise InputError(f"{request.where}, {place} is not a mapping, as the first one is")
        for name, results in record:
            _add_results(entries, name, results, place, request)
    return entries.matrix("nested", [f"The outer keys are the {request.rows}."])


def _lists(records: Records, request: Request) -> LossMatrix:
    entries = Entries(request)
    for index, (place, record) in enumerate(records):
        _add_results(
            entries,
            f"{'a' if request.rows == 'algorithms' else 'x'}{index}",
            record,
            place,
            request,
        )
    return entries.matrix("array")


def _generated(fields: dict[str, Any], request: Request) -> LossMatrix:
    """What ``generate --json`` prints."""
    losses, objects = fields.get("losses"), fields.get("objects")
    if not isinstance(losses, _Pairs) or not isinstance(objects, list):
        raise InputError(f"{request.where} is a report, which does not hold the matrix")
    entries = Entries(request)
    for name, bits in losses:
        if not isinstance(bits, str) or len(bits) != len(objects):
            raise InputError(f"{request.where}: {show_cell(name)} needs {len(objects):,} bits")
        _add_results(
            entries, name, _Pairs(zip(map(_text, objects), bits, strict=True)), "", request
        )
    return entries.matrix("bits")
