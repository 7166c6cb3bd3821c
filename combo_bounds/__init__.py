"""How much choosing the best algorithm on a train set overfits: exactly, or by rigorous bounds."""

from combo_bounds import bounds, classical, families, plots, symbolic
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
