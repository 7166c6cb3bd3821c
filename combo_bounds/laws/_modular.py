"""Big counts computed as machine-word residues and put together again."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from combo_bounds.core._bits import Array
from combo_bounds.core._budget import spend


def moduli_count(bits: float, width: int) -> int:
    """At least the length of ``moduli_for`` a bound of so many bits."""
    return int(bits // (width - 1)) + 1


@lru_cache(maxsize=64)
def moduli_for(bound: int, width: int) -> tuple[int, ...]:
    """Primes just below 2^width whose product exceeds ``bound``."""
    from flint import fmpz

    primes: list[int] = []
    product = 1
    for candidate in range(2**width - 1, 2, -2):
        if product > bound:
            return tuple(primes)
        if fmpz(candidate).is_prime():
            primes.append(candidate)
            product *= candidate
    raise AssertionError("the planner admits no count this large")


def reconstruct(residues: Sequence[Array], moduli: Sequence[int]) -> Array:
    """The least non-negative integers with these residues, as an array of Python integers."""
    stacked = np.stack(residues)
    result = np.zeros(stacked.shape[1:], object)
    wanted = stacked.any(axis=0)
    result[wanted] = _combine(stacked[:, wanted], moduli)
    return result


def reconstruction_seconds(numbers: float, moduli: int) -> float:
    return numbers * moduli * (2.5e-7 + 1.5e-9 * moduli)


def _combine(residues: Array, moduli: Sequence[int]) -> Array:
    """Chinese remaindering by halves, which keeps most of the products short."""
    if len(moduli) == 1:
        spend(2.5e-7 * residues.size)
        return residues[0].astype(np.int64).astype(object)
    half = len(moduli) // 2
    low, high = _combine(residues[:half], moduli[:half]), _combine(residues[half:], moduli[half:])
    first, second = math.prod(moduli[:half]), math.prod(moduli[half:])
    return low + first * ((high - low) * pow(first, -1, second) % second)
