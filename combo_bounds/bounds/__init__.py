"""Upper bounds on overfitting. Each checks its assumptions and rounds to the safe side."""

from combo_bounds.bounds._expected import (
    finite_class,
    hypergeometric,
    hypergeometric_sharp,
    pessimistic_erm,
    pessimistic_erm_sharp,
)
from combo_bounds.bounds._tails import splitting_connectivity, uniform_connectivity, vc

__all__ = [
    "finite_class",
    "hypergeometric",
    "hypergeometric_sharp",
    "pessimistic_erm",
    "pessimistic_erm_sharp",
    "splitting_connectivity",
    "uniform_connectivity",
    "vc",
]
