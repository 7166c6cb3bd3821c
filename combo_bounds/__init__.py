"""How much choosing the best algorithm on a train set overfits: exactly, or by rigorous bounds."""

import importlib as _importlib
import types as _types
import typing as _typing

from combo_bounds import bounds, families
from combo_bounds.checking._check import BoundCheck, Trial, check_bound
from combo_bounds.core._errors import (
    AssumptionError,
    ComboBoundsError,
    InputError,
    LimitError,
    NotComputedError,
)
from combo_bounds.core._family import Family
from combo_bounds.core._matrix import LossMatrix, Reading
from combo_bounds.core._results import Estimate, Interval, LowerBound, Unavailable, UpperBound
from combo_bounds.core._version import __version__
from combo_bounds.io._read import read_matrix
from combo_bounds.io._write import write_matrix
from combo_bounds.laws._certify import certify
from combo_bounds.laws._exact import exact
from combo_bounds.laws._result import Overfitting
from combo_bounds.laws._sample import sample
from combo_bounds.report._analyze import analyze
from combo_bounds.report._curve import Curve, curve
from combo_bounds.report._explain import Explanation, explain
from combo_bounds.report._report import Report
from combo_bounds.structure._criterion import Criterion, Witness, cube_criterion
from combo_bounds.structure._graph import ConnectivityGraph, connectivity_graph

if _typing.TYPE_CHECKING:
    from combo_bounds import classical, plots, symbolic

__all__ = [
    "AssumptionError",
    "BoundCheck",
    "ComboBoundsError",
    "ConnectivityGraph",
    "Criterion",
    "Curve",
    "Estimate",
    "Explanation",
    "Family",
    "InputError",
    "Interval",
    "LimitError",
    "LossMatrix",
    "LowerBound",
    "NotComputedError",
    "Overfitting",
    "Reading",
    "Report",
    "Trial",
    "Unavailable",
    "UpperBound",
    "Witness",
    "__version__",
    "analyze",
    "bounds",
    "certify",
    "check_bound",
    "classical",
    "connectivity_graph",
    "cube_criterion",
    "curve",
    "exact",
    "explain",
    "families",
    "plots",
    "read_matrix",
    "sample",
    "symbolic",
    "write_matrix",
]


def __getattr__(name: str) -> _types.ModuleType:
    """The subpackages that most runs never need are imported on first use."""
    if name in ("classical", "plots", "symbolic"):
        return _importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
