"""A quantile from few evaluations of a costly exact tail."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from statistics import NormalDist

import numpy as np

from combo_bounds.core._bits import Array
from combo_bounds.core._counts import Urn
from combo_bounds.core._split import Split


def attainable_gaps(errors: Iterable[int], split: Split) -> Array:
    """Every ℓk·δ that an algorithm with one of these error counts can have, ascending."""
    supports = {m: Urn(split.objects, m, split.train).support for m in set(errors)}
    gaps = [
        m * split.train - split.objects * np.arange(s.start, s.stop) for m, s in supports.items()
    ]
    return np.unique(np.concatenate(gaps))


def quantile_from_tail(
    tail: Callable[[Fraction], Fraction], errors: Iterable[int], split: Split, level: Fraction
) -> Fraction:
    """The least attainable gap v for which the ``tail`` beyond v is at most 1 − level.

    Bisection, with most steps aimed as if the law were normal. Only exact comparisons decide.
    """
    gaps, aim = attainable_gaps(errors, split), _normal_score(1 - level)
    low, high = 0, len(gaps)  # the tail from gaps[low] is too large, and from gaps[high] it is not
    low_score = high_score = None
    for step in range(len(gaps)):
        if high - low == 1:
            break
        middle = (low + high) // 2
        if step % 4 and aim is not None and low_score and high_score and low_score > high_score:
            part = (low_score - aim) / (low_score - high_score)
            middle = int(np.searchsorted(gaps, gaps[low] + part * (gaps[high] - gaps[low])))
            middle = min(max(middle, low + 1), high - 1)
        beyond = tail(Fraction(int(gaps[middle]), split.gap_scale))
        if beyond > 1 - level:
            low, low_score = middle, _normal_score(beyond)
        else:
            high, high_score = middle, _normal_score(beyond)
    return Fraction(int(gaps[low]), split.gap_scale)


def _normal_score(probability: Fraction) -> float | None:
    smaller = float(min(probability, 1 - probability))
    if smaller <= 0:
        return None
    return NormalDist().inv_cdf(smaller) * (1 if 2 * probability < 1 else -1)
