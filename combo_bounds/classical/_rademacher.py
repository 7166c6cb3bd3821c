"""Bounds on risk from Rademacher complexity, by symmetrisation and bounded differences.

R comes from a matrix that is the whole ``population``, from ``size`` or ``vc_dimension``, or from
``complexity``, which is R itself or a result that bounds it.
"""

from combo_bounds.classical._arguments import log_inverse, read_draws, read_eta, rounded_up
from combo_bounds.classical._complexity import COMPLEXITY_SECONDS
from combo_bounds.classical._safe_end import GivenComplexity, Source, paid_for_sample
from combo_bounds.core._budget import limited
from combo_bounds.core._family import AnyFamily, as_matrix
from combo_bounds.core._numbers import Rational
from combo_bounds.core._precision import new_context, read_digits, to_real
from combo_bounds.core._results import UpperBound


def expected_deviation(
    n: int,
    *,
    population: AnyFamily | None = None,
    size: int | None = None,
    vc_dimension: int | None = None,
    complexity: GivenComplexity | None = None,
    digits: int = 15,
    time_limit: float | None = COMPLEXITY_SECONDS,
) -> UpperBound:
    """E max |risk − empirical risk| ≤ 2R. A matrix is the whole ``population``.

    No simulation enters: R is exact, or bounded with certainty.

    >>> expected_deviation(2, population=[[1, 0], [0, 1]]).value
    Fraction(1, 1)
    """
    source = Source(population, size, vc_dimension, complexity)
    return _multiple(2, source, n, "expected_risk_deviation", digits, time_limit)


def excess_risk(
    n: int,
    *,
    population: AnyFamily | None = None,
    size: int | None = None,
    vc_dimension: int | None = None,
    complexity: GivenComplexity | None = None,
    digits: int = 15,
    time_limit: float | None = COMPLEXITY_SECONDS,
) -> UpperBound:
    """E (risk of ERM's choice) − least risk ≤ 4R. A matrix is the whole ``population``.

    No simulation enters: R is exact, or bounded with certainty.

    >>> excess_risk(100, complexity=0.05).value
    Fraction(1, 5)
    """
    source = Source(population, size, vc_dimension, complexity)
    return _multiple(4, source, n, "expected_excess_risk", digits, time_limit)


def rademacher(
    n: int,
    eta: Rational,
    *,
    population: AnyFamily | None = None,
    size: int | None = None,
    vc_dimension: int | None = None,
    complexity: GivenComplexity | None = None,
    seed: int = 0,
    digits: int = 15,
    time_limit: float | None = COMPLEXITY_SECONDS,
) -> UpperBound:
    """With probability ≥ 1−η, max |risk − empirical risk| ≤ 2R + √(2 ln(1/η) / n).

    A matrix is the whole ``population``. If R is simulated, a tenth of η pays for that, and the
    probability is over the draws and the simulation together.

    >>> rademacher(100, 0.05, complexity=0.1, digits=6)
    UpperBound(max_risk_deviation <= 0.444775)
    """
    n, mp = read_draws(n), new_context(digits)
    source = Source(population, size, vc_dimension, complexity)
    with limited(time_limit):
        high, eta = source.paid(n, read_eta(eta), seed, digits)
    value = 2 * to_real(mp, high) + mp.sqrt(2 * log_inverse(mp, eta) / n)
    return rounded_up(value, "max_risk_deviation", digits)


def rademacher_from_sample(
    sample: AnyFamily,
    eta: Rational,
    *,
    seed: int = 0,
    digits: int = 15,
    time_limit: float | None = COMPLEXITY_SECONDS,
) -> UpperBound:
    """With probability ≥ 1−η, max |risk − empirical risk| ≤ 2R_n + 3√(2 ln(2/η) / n).

    The matrix is the drawn sample, with a row for every function of a class fixed beforehand.
    Past 16 objects, a tenth of η pays for simulating R_n.

    >>> rademacher_from_sample([[1, 0, 0, 0], [0, 1, 0, 0]], 0.1, digits=6)
    UpperBound(max_risk_deviation <= 4.17163)
    """
    matrix, mp = as_matrix(sample), new_context(digits)
    with limited(time_limit):
        high, eta = paid_for_sample(matrix, read_eta(eta), seed)
    value = 2 * to_real(mp, high) + 3 * mp.sqrt(2 * log_inverse(mp, eta / 2) / len(matrix.objects))
    return rounded_up(value, "max_risk_deviation", digits)


def _multiple(
    factor: int, source: Source, n: int, target: str, digits: int, time_limit: float | None
) -> UpperBound:
    with limited(time_limit):
        high, is_rational = source.certain(read_draws(n), read_digits(digits))
    return UpperBound(factor * high, target, is_rational, digits)
