"""Sauer's lemma."""

from combo_bounds.classical._arguments import MAX_DRAWS
from combo_bounds.core._numbers import read_integer
from combo_bounds.core._precision import Context, Real
from combo_bounds.structure._growth import binomial_sum

_MAX_TERMS = 20_000
_QUICK_TERMS = 2_000


def sauer_bound(n: int, vc_dimension: int) -> int:
    """S(n) ≤ Σ_{i≤V} C(n,i), for a class of VC dimension V or less. The sum is at most (n+1)^V.

    >>> sauer_bound(5, 2)
    16
    """
    n = read_integer(n, "n", 0, MAX_DRAWS)
    terms = min(n, read_integer(vc_dimension, "the VC dimension", 0))
    return binomial_sum(n, read_integer(terms, "the VC dimension", 0, _MAX_TERMS))


def log_sauer_bound(mp: Context, n: int, vc_dimension: int) -> Real:
    """ln Σ_{i≤V} C(n,i). A long sum gives way to its bound n·H(V/n), with H the binary entropy."""
    if min(n, vc_dimension) <= _QUICK_TERMS:
        return mp.log(binomial_sum(n, vc_dimension))
    p = mp.mpf(min(2 * vc_dimension, n)) / (2 * n)
    return -n * (p * mp.log(p) + (1 - p) * mp.log1p(-p))
