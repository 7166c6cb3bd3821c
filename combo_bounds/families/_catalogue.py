"""The catalogue, and the command line's spelling of its families."""

import difflib
import inspect
import re
from collections.abc import Callable

from combo_bounds.core._errors import InputError
from combo_bounds.core._family import Family
from combo_bounds.core._numbers import read_rational
from combo_bounds.families import _monotone

CATALOGUE: dict[str, Callable[..., Family]] = {
    function.__name__.replace("_", "-"): function
    for function in (
        _monotone.monotone_chain,
        _monotone.unimodal_chain,
        _monotone.monotone_lattice,
        _monotone.box_lattice,
    )
}


def looks_like_family(text: str) -> bool:
    """Whether a SOURCE that names no file was meant as a family."""
    return _canonical(text.partition(":")[0]) in CATALOGUE or bool(
        re.fullmatch(r"[\w-]{2,}:[^/\\]*=.*", text)
    )


def find_family(name: str) -> Callable[..., Family]:
    if _canonical(name) not in CATALOGUE:
        close = difflib.get_close_matches(_canonical(name), CATALOGUE, 1)
        hint = f"did you mean {close[0]}?" if close else f"choose from {', '.join(CATALOGUE)}"
        raise InputError(f"there is no family {name!r}; {hint}")
    return CATALOGUE[_canonical(name)]


def parse(text: str) -> Family:
    """The family that the command line spells as ``name:parameter=value,…``.

    >>> parse("monotone-chain:objects=200,errors=10,length=50").size
    51
    """
    name, _, listed = text.partition(":")
    function = find_family(name)
    name, accepted = _canonical(name), inspect.signature(function).parameters
    usage = f"write {name}:" + ",".join(f"{parameter}=N" for parameter in accepted)
    given: dict[str, int] = {}
    for item in filter(str.strip, listed.split(",")):
        key, equals, value = (part.strip() for part in item.partition("="))
        key = key.lower()
        if not equals or key not in accepted:
            raise InputError(
                f"{name}: {item.strip()!r} does not set one of its parameters; {usage}"
            )
        if key in given:
            raise InputError(f"{name}: {key} is given twice")
        if not re.fullmatch(r"[+-]?[0-9]+", value):
            raise InputError(f"{name}: {key} must be a whole number, not {value!r}")
        given[key] = int(read_rational(value, f"{name}: {key}"))
    missing = [k for k, p in accepted.items() if k not in given and p.default is p.empty]
    if missing:
        raise InputError(f"{name} needs {', '.join(missing)}; {usage}")
    return function(**given)


def _canonical(name: str) -> str:
    return name.strip().lower().replace("_", "-")
