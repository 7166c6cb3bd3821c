"""Sauer's lemma."""

from combo_bounds.core._budget import spend
from combo_bounds.core._numbers import read_integer


def sauer_bound(n: int, vc_dimension: int) -> int:
    """S(n) ≤ Σ_{i≤V} C(n,i), for a class of VC dimension V or less. The sum is at most (n+1)^V.

    >>> sauer_bound(5, 2)
    16
    """
    n = read_integer(n, "n", 0)
    total = term = 1
    for i in range(min(n, read_integer(vc_dimension, "the VC dimension", 0))):
        spend(3e-7 + 1e-10 * term.bit_length())
        term = term * (n - i) // (i + 1)
        total += term
    return total
