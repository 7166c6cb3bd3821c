"""Vorontsov's bounds on the probability of overfitting: sums of a table w over δ ≥ ε.

K. Vorontsov, Exact combinatorial bounds on the probability of overfitting for empirical risk
minimization, Pattern Recognition and Image Analysis 20(3), 2010.
"""

from collections.abc import Sequence
from fractions import Fraction

from combo_bounds.bounds._assumptions import setting
from combo_bounds.core._budget import progress, require, spend
from combo_bounds.core._family import AnyFamily
from combo_bounds.core._numbers import Rational, read_eps
from combo_bounds.core._precision import read_digits
from combo_bounds.core._results import UpperBound
from combo_bounds.core._split import Split, TrainSize
from combo_bounds.structure._weights import (
    WeightRow,
    plain_weights,
    splitting_connectivity_weights,
    uniform_connectivity_weights,
)


def vc(
    family: AnyFamily, eps: Rational = "0.05", *, train_size: TrainSize = None, digits: int = 15
) -> UpperBound:
    """Q_ε of any method ≤ Σ_a P[δ_a ≥ ε]: the union bound.

    >>> vc([[0, 0, 0, 0], [1, 0, 0, 0], [1, 1, 0, 0]], "0.5").value
    Fraction(2, 3)
    """
    matrix, split = setting(family, train_size)
    return _tail_bound(plain_weights(matrix, split), split, eps, digits)


def uniform_connectivity(
    family: AnyFamily, eps: Rational = "0.05", *, train_size: TrainSize = None, digits: int = 15
) -> UpperBound:
    """Q_ε of any method ≤ Σ C(m−d, s) C(L−u−m, ℓ−u−s) / N over all a and s with δ ≥ ε.

    >>> uniform_connectivity([[0, 0, 0, 0], [1, 0, 0, 0], [1, 1, 0, 0]], "0.5").value
    Fraction(1, 2)
    """
    matrix, split = setting(family, train_size)
    return _tail_bound(uniform_connectivity_weights(matrix, split), split, eps, digits)


def splitting_connectivity(
    family: AnyFamily, eps: Rational = "0.05", *, train_size: TrainSize = None, digits: int = 15
) -> UpperBound:
    """Q_ε of ERM ≤ Σ C(m−q, s) C(L−u−m, ℓ−u−s) / N over all a and s with δ ≥ ε.

    It is an equality for pessimistic ERM when the mass is 1.

    >>> splitting_connectivity([[0, 0, 0, 0], [1, 0, 0, 0], [1, 1, 0, 0]], "0.5").value
    Fraction(1, 2)
    """
    matrix, split = setting(family, train_size)
    return _tail_bound(splitting_connectivity_weights(matrix, split), split, eps, digits)


def row_tails(rows: Sequence[WeightRow], split: Split, eps: Fraction) -> list[int]:
    """N times the term of one algorithm from each row."""
    cuts = [split.most_train_errors(row.errors, eps) for row in rows]
    costs = [
        row.urn.step_seconds * (50 + len(row.urn.support[: max(0, cut + 1 - row.urn.support[0])]))
        for row, cut in zip(rows, cuts, strict=True)
    ]
    require(sum(costs))
    tails: list[int] = []
    for row, cut, cost in zip(rows, cuts, costs, strict=True):
        progress("Summing the tails", len(tails) / len(rows))
        spend(cost)
        tails.append(row.urn.at_most(cut))
    return tails


def _tail_bound(rows: Sequence[WeightRow], split: Split, eps: Rational, digits: int) -> UpperBound:
    tails = row_tails(rows, split, read_eps(eps))
    total = sum(len(row.algorithms) * tail for row, tail in zip(rows, tails, strict=True))
    return UpperBound(Fraction(total, split.count), "tail", digits=read_digits(digits))
