"""Estimates from a table of sampled splits, with intervals that use no normal approximation."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from combo_bounds.core._bits import Array
from combo_bounds.core._numbers import float_above, float_below
from combo_bounds.core._results import Estimate
from combo_bounds.laws._table import Distribution, Table

_WIDENING = 1e-9
"""A relative margin, well above the rounding errors of the formulas below."""


def clopper_pearson(hits: Array, trials: int, risk: float) -> tuple[Array, Array]:
    """Exact binomial intervals, each end wrong with probability at most ``risk / 2``."""
    from scipy.special import betainccinv, betaincinv

    misses = trials - hits
    low = np.where(hits > 0, betaincinv(np.maximum(hits, 1), misses + 1, risk / 2), 0.0)
    high = np.where(misses > 0, betainccinv(hits + 1, np.maximum(misses, 1), risk / 2), 1.0)
    return low * (1 - _WIDENING), np.minimum(1.0, high * (1 + _WIDENING))


def bernstein_radius(variance: float, span: float, trials: int, risk: float) -> float:
    """Maurer and Pontil (2009), Theorem 4, on both sides, for values in a range of ``span``."""
    if trials < 2:
        return span
    log = math.log(4 / risk)
    radius = math.sqrt(2 * variance * log / trials) + 7 * span * log / (3 * (trials - 1))
    return radius * (1 + _WIDENING)


@dataclass(frozen=True)
class SampledLaw:
    """Each interval is wrong with probability at most ``risk``, which is at most 1 − confidence."""

    table: Table
    gap_range: tuple[Fraction, Fraction]
    test_error_range: tuple[Fraction, Fraction]
    confidence: float
    risk: float
    seed: int

    @property
    def algorithms(self) -> Sequence[str]:
        return self.table.algorithms

    def eof(self) -> Estimate:
        return self._mean(self.table.gaps, *self.gap_range)

    def ccv(self) -> Estimate:
        return self._mean(self.table.test_error_rates, *self.test_error_range)

    def tail(self, eps: Fraction) -> Estimate:
        return self._frequencies([self.table.gaps.weight_from(eps)])[0]

    def shares(self) -> list[Estimate]:
        return self._frequencies(self.table.algorithm_weights())

    def tail_shares(self, eps: Fraction) -> list[Estimate]:
        return self._frequencies(self.table.algorithm_weights(eps))

    def quantile(self, level: Fraction) -> Estimate:
        """Between two order statistics, or an end of the range if the sample is too small."""
        gaps = self.table.gaps
        least, most = clopper_pearson(np.array(gaps.cumulative), gaps.total, self.risk)
        ends = [self.gap_range[0], *(Fraction(v, gaps.scale) for v in gaps.values)]
        low = ends[np.argmax(most >= float_below(level))]
        surely = least >= float_above(level)
        high = ends[np.argmax(surely)] if surely.any() else self.gap_range[1]
        return self._estimate(float(gaps.quantile(level)), float_below(low), float_above(high))

    def _mean(self, sampled: Distribution, least: Fraction, most: Fraction) -> Estimate:
        mean, trials = sampled.mean(), sampled.total
        variance = (sampled.mean(2) - mean**2) * trials / max(1, trials - 1)
        radius = Fraction(bernstein_radius(float(variance), float(most - least), trials, self.risk))
        low, high = max(least, mean - radius), min(most, mean + radius)
        return self._estimate(float(mean), float_below(low), float_above(high))

    def _frequencies(self, hits: Sequence[int]) -> list[Estimate]:
        distinct, trials = sorted(set(hits)), self.table.total
        lows, highs = clopper_pearson(np.array(distinct), trials, self.risk)
        estimates = {
            count: self._estimate(count / trials, low, high)
            for count, low, high in zip(distinct, lows.tolist(), highs.tolist(), strict=True)
        }
        return [estimates[count] for count in hits]

    def _estimate(self, value: float, low: float, high: float) -> Estimate:
        return Estimate(value, low, high, self.confidence, self.table.total, self.seed)
