"""Checking the parameters of a model family."""

from combo_bounds.core._errors import InputError
from combo_bounds.core._limits import MAX_OBJECTS
from combo_bounds.core._numbers import read_integer

_LEAST = {"objects": 2, "dimension": 1, "height": 1, "chains": 1, "size": 1}


def whole_parameters(family: str, **given: int) -> dict[str, int]:
    """The parameters as plain integers. None of them can exceed the limit on objects."""
    return {
        name: read_integer(value, f"{family}: {name}", _LEAST.get(name, 0), MAX_OBJECTS)
        for name, value in given.items()
    }


def need_objects(family: str, objects: int, needed: int, formula: str) -> None:
    if objects < needed:
        raise InputError(f"{family} needs objects ≥ {formula} = {needed}, and objects is {objects}")
