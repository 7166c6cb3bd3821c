"""NumPy and MATLAB files, and tables that are already in memory."""

import io
import math
import subprocess
import sys
import warnings
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any

import numpy as np

from combo_bounds.core._bits import Array
from combo_bounds.core._cells import as_table, is_missing
from combo_bounds.core._errors import ComboBoundsError, InputError, LimitError
from combo_bounds.core._frames import split_frame
from combo_bounds.core._limits import MAX_CELLS
from combo_bounds.core._matrix import LossMatrix
from combo_bounds.io import _matlab_child
from combo_bounds.io._request import MISSING, Request
from combo_bounds.io._spelling import show_cell

_MATLAB_NUMBERS = ("double", "single", "logical", "sparse", "int", "uint")


def table_matrix(data: Any, request: Request, notes: tuple[str, ...] = ()) -> LossMatrix:
    """An array, nested lists, a data frame or a sparse matrix."""
    data, row_names, column_names = split_frame(
        data, named=request.names, scores=request.threshold is not None
    )
    table = as_table(data, request.where)
    if table.dtype.kind == "O":
        codes = np.frompyfunc(lambda cell: _code(cell, request), 1, 1)(table).astype(np.uint8)
    elif table.dtype.kind in "biuf":
        if request.threshold is None:
            codes = np.where(
                table == 0, np.uint8(0), np.where(table == 1, np.uint8(1), np.uint8(3))
            )
        else:  # a Python float is compared at the array's own precision
            codes = (table >= float(request.threshold)).astype(np.uint8)
        codes[table != table] = MISSING
    else:
        raise InputError(f"{request.where} holds {table.dtype} cells, and not numbers")
    wrong = codes > (MISSING if request.missing else 1)
    if wrong.any():
        row, column = divmod(int(wrong.argmax()), table.shape[1])
        place = ", ".join(
            f"{axis} {index + 1}" + (f" ({show_cell(names[index])})" if names else "")
            for axis, index, names in (("row", row, row_names), ("column", column, column_names))
        )
        raise InputError(request.wrong_cell(f"{place}, counted from 1,", str(table[row, column])))
    return request.matrix("array", codes, row_names, column_names, notes)


def _code(cell: Any, request: Request) -> int:
    code = MISSING if is_missing(cell) else request.code(str(cell))
    return 3 if code is None else code


@contextmanager
def parsing(where: str, kind: str) -> Iterator[None]:
    """The libraries do not list what they raise on a damaged file, so all of it is bad input."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    except (ComboBoundsError, MemoryError):
        raise
    except Exception as error:
        cause = error.strerror if isinstance(error, OSError) and error.strerror else error
        raise InputError(f"cannot read {where} as {kind}: {cause}") from None


def choose(parts: list[str], wanted: str | None, where: str, what: str, flag: str) -> str:
    """The one sheet or variable, or the one that was named."""
    listed = ", ".join(map(show_cell, parts[:20]))
    if wanted is not None and wanted not in parts:
        raise InputError(f"{where} has no {what} {wanted!r}; it has {listed or 'none'}")
    if not parts:
        raise InputError(f"{where} holds no {what}")
    if wanted is None and len(parts) > 1:
        raise InputError(f"{where} holds more than one {what} ({listed}); pass {flag}")
    return parts[0] if wanted is None else wanted


def npy_matrix(path: str, request: Request) -> LossMatrix:
    with parsing(request.where, "a NumPy array"), open(path, "rb") as file:
        _check(*_npy_header(file), request)
        file.seek(0)
        table = np.lib.format.read_array(file, allow_pickle=False)
    return table_matrix(table, request)


def npz_matrix(path: str, variable: str | None, request: Request) -> LossMatrix:
    with parsing(request.where, "a NumPy archive"), zipfile.ZipFile(path) as archive:
        headers = {}
        for member in archive.namelist():
            if member.endswith(".npy"):
                with archive.open(member) as file:
                    headers[member.removesuffix(".npy")] = _npy_header(file)
        if {"format", "shape", "data"} <= headers.keys():
            table, name = _sparse_archive(path, headers, request), "data"
        else:
            tables = [n for n, (shape, _) in headers.items() if len(shape) == 2 or n == variable]
            name = choose(tables, variable, request.where, "two-dimensional array", "--variable")
            _check(*headers[name], request)
            with archive.open(f"{name}.npy") as file:
                table = np.lib.format.read_array(file, allow_pickle=False)
    return table_matrix(table, request, (f"The array is {show_cell(name)}.",))


def _sparse_archive(path: str, headers: Mapping[str, Any], request: Request) -> Array:
    """What ``scipy.sparse.save_npz`` writes. ``load_npz`` never unpickles."""
    from scipy.sparse import load_npz

    size = sum(math.prod(shape) * dtype.itemsize for shape, dtype in headers.values())
    if size > 16 * MAX_CELLS:
        raise LimitError(
            f"{request.where} unpacks to {size:,} bytes; the limit is {16 * MAX_CELLS:,}"
        )
    sparse = load_npz(path)
    _check(sparse.shape, sparse.dtype, request)
    if hasattr(sparse, "check_format"):  # wild indices would write outside the array
        sparse.check_format(full_check=True)
    return sparse.toarray()


def mat_matrix(path: str, variable: str | None, request: Request) -> LossMatrix:
    from scipy.io import whosmat
    from scipy.io.matlab import matfile_version

    with parsing(request.where, "a MATLAB file"), open(path, "rb") as file:
        if matfile_version(file)[0] == 2:
            raise InputError(f"{request.where} is in MATLAB's 7.3 format; save it with -v7")
        shapes = {n: shape for n, shape, kind in whosmat(file) if kind.startswith(_MATLAB_NUMBERS)}
        # MATLAB stores scalars and vectors as matrices too.
        tables = [n for n, shape in shapes.items() if min(shape) > 1 or n == variable]
        tables = tables or [n for n, shape in shapes.items() if max(shape) > 1]
        name = choose(tables or list(shapes), variable, request.where, "matrix", "--variable")
        _check(shapes[name], np.dtype(float), request)
        # -P keeps this folder, whose module names could shadow others, off the child's path.
        command = [sys.executable, "-P", _matlab_child.__file__, path, name]
        child = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL)
        if child.returncode:
            raise InputError(f"cannot read {request.where} as a MATLAB file: {name} is damaged")
        table = np.lib.format.read_array(io.BytesIO(child.stdout), allow_pickle=False)
    return table_matrix(table, request, (f"The variable is {show_cell(name)}.",))


def _npy_header(file: IO[bytes]) -> tuple[tuple[int, ...], np.dtype[Any]]:
    npy = np.lib.format
    read = (
        npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    )
    shape, _, dtype = read(file)
    return shape, dtype


def _check(shape: tuple[int, ...], dtype: np.dtype[Any], request: Request) -> None:
    if dtype.hasobject:
        raise InputError(f"{request.where} holds pickled Python objects, which are never loaded")
    if dtype.kind not in "biuf":
        raise InputError(f"{request.where} holds {dtype} cells, and not numbers")
    if len(shape) != 2:
        raise InputError(f"{request.where} must have two dimensions, and has the shape {shape}")
    request.check_shape(*shape)
