"""Bit strings, one algorithm a line, with or without a name in front."""

import re
from collections.abc import Iterator

import numpy as np

from combo_bounds.core._errors import InputError
from combo_bounds.core._matrix import LossMatrix
from combo_bounds.io._request import Request
from combo_bounds.io._spelling import read_name, show_cell

_NAME_END = re.compile(r"\s*[:=,;\t|]\s*")
# Only the last group may be one bit, or "10 1 0" would not be a row with the id 10.
_GROUPS = re.compile(r"[01]{2,}+(?: ++[01]{2,}+)*+(?: ++[01])?")
_DIGITS_TO_BITS = bytes.maketrans(b"01", b"\0\1")


def _parts(line: str) -> tuple[str | None, str]:
    """The name, if there is one, and what should be the bits."""
    text = line.strip().rstrip(",;|\t ")
    *name, bits = (part.strip('"') for part in _NAME_END.split(text, maxsplit=1))
    if name or _GROUPS.fullmatch(bits):
        return name[0] if name else None, bits
    first, _, rest = bits.partition(" ")
    is_name = rest and not (len(first) > 2 and first.isdecimal())
    return (first.strip('"'), rest.strip().strip('"')) if is_name else (None, bits)


def _is_filled(line: str) -> bool:
    return bool(line.strip().strip(",;|\t ")) and not line.lstrip().startswith("#")


def looks_like_bit_strings(head: list[str]) -> bool:
    matches = [bool(_GROUPS.fullmatch(_parts(line)[1])) for line in head if _is_filled(line)]
    # One line alone may be a title that ends in a number, or a header of item numbers.
    return 2 * sum(matches) > len(matches) or (
        sum(matches) > 0 and len(matches) <= 2 and matches[-1]
    )


def bit_string_matrix(lines: Iterator[str], request: Request) -> LossMatrix:
    names: list[str | None] = []
    cells, width, notes = bytearray(), 0, []
    for number, line in enumerate(lines, 1):
        if not _is_filled(line):
            continue
        name, bits = _parts(line)
        bits, place = bits.replace(" ", ""), f"{request.where}, line {number}"
        if wrong := re.search("[^01]", bits):
            is_prose = not set(bits) <= set("01?-_.*")
            if not names and is_prose and 2 * (bits.count("0") + bits.count("1")) < len(bits):
                notes = [f"The lines up to {number} were skipped as a title."]
                continue
            raise InputError(
                f"{place}, bit {wrong.start() + 1} is {show_cell(wrong[0])}, not 0 or 1"
            )
        if not bits:
            if names:
                raise InputError(f"{place} has a name and no bits")
            notes = [f"The lines up to {number} were skipped as a title."]
            continue
        width = width or len(bits)
        if len(bits) != width:
            raise InputError(f"{place} has {len(bits):,} bits, and the first string has {width:,}")
        if names and (not name) != (not names[0]):
            raise InputError(f"{place} has {'a' if name else 'no'} name, unlike the first string")
        names.append(name and read_name(name))
        request.check_shape(len(names), width, f", up to line {number},")
        cells += bits.encode().translate(_DIGITS_TO_BITS)
    codes = np.frombuffer(cells, np.uint8).reshape(len(names), width)
    row_names = [name for name in names if name] or None
    return request.matrix("bits", codes, row_names, None, ["Each line is a bit string.", *notes])
