"""Reading a loss matrix from a file."""

import os

from combo_bounds.core._errors import InputError
from combo_bounds.core._matrix import POLARITIES, LossMatrix, Reading
from combo_bounds.io._delimited import delimited_rows
from combo_bounds.io._source import open_lines, path_text
from combo_bounds.io._wide import wide_matrix

ORIENTATIONS = ("algorithms", "objects")


def read_matrix(
    source: str | os.PathLike[str],
    *,
    values: str | None = None,
    rows: str = "algorithms",
    encoding: str = "utf-8-sig",
    header: bool | None = None,
    names: bool | None = None,
) -> LossMatrix:
    """The matrix in a table of delimited text. A ``source`` of ``"-"`` is standard input.

    ``values`` says what a 1 means: ``errors`` (the default) or ``correct``. ``rows`` says what a
    line is: ``algorithms`` or ``objects``. ``header`` and ``names`` say whether the table has a
    header line and a first column of names; None infers it, and refuses a table that leaves it in
    doubt. The result's ``reading`` records what was decided.

    >>> read_matrix("fixtures/forms/clean.csv").algorithms
    ('tree', 'forest', 'svm')
    """
    if values is not None and values not in POLARITIES:
        raise InputError(f"--values must be 'errors' or 'correct', not {values!r}")
    if rows not in ORIENTATIONS:
        raise InputError(f"--rows must be 'algorithms' or 'objects', not {rows!r}")
    for flag, setting in (("header", header), ("names", names)):
        if setting is not None and not isinstance(setting, bool):
            raise InputError(f"{flag} must be True, False or None, not {setting!r}")
    path = path_text(source)
    where = "standard input" if path == "-" else path
    reading = Reading(values or "errors", rows, os.path.basename(where))
    with open_lines(path, encoding, where) as lines:
        return wide_matrix(delimited_rows(lines, where), where, reading, header, names)
