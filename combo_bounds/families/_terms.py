"""Adding up a closed form whose terms are hypergeometric counts."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from combo_bounds.core._budget import require, spend
from combo_bounds.core._counts import Urn, binomial_bits
from combo_bounds.core._errors import LimitError
from combo_bounds.core._family import ClosedLaw
from combo_bounds.core._split import Split

MAX_BYTES = 10**9
_BYTES_PER_NUMBER = 200


@dataclass(frozen=True)
class Term:
    """The splits that place ``fixed`` given objects in one way, ``in_train`` of them in train.

    None of those is among the m base errors, so with s of the latter in train there are
    C(m, s)·C(L − m − fixed, ℓ − in_train − s) such splits. They count ``weights[e]`` times
    towards an algorithm with m + e errors, s + ``shift`` of them in train.
    """

    weights: Mapping[int, Any]
    fixed: int = 0
    in_train: int = 0
    shift: int = 0


def require_memory(numbers: float, bits: float) -> None:
    """Refuse to hold so many numbers of this length."""
    if (size := numbers * (_BYTES_PER_NUMBER + bits / 4)) > MAX_BYTES:
        raise LimitError(
            f"the closed form would take about {size / 1e9:.2g} GB; "
            f"its limit is {MAX_BYTES / 1e9:g} GB"
        )


def add_up(
    split: Split,
    errors: int,
    terms: Iterable[Term],
    *,
    count: int,
    layers: int,
    spread: int = 1,
    weight_bits: float = 0,
) -> ClosedLaw:
    """The law that the terms make up.

    The keywords price the work before the first term is made: at most ``count`` terms, with
    ``spread`` weights each on average, fall in ``layers`` rows of the law.
    """
    from flint import fmpq_poly

    span = Urn(split.objects, errors, split.train).support
    bits = binomial_bits(split.objects, split.train) + weight_bits
    product = 1e-9 * bits + 2e-14 * bits * min(bits, 1e4)
    row_seconds = 8e-6 + 10 * product + len(span) * (1e-6 + product)
    weight_seconds = 3e-6 + len(span) * (1e-7 + product / 4) + 1e-8 * weight_bits
    read_seconds = len(span) * (4e-6 + product + (1e-12 * bits * bits if weight_bits else 0))
    require_memory(layers * len(span), bits)
    require(count * (row_seconds + spread * weight_seconds) + layers * read_seconds)

    rows: dict[tuple[int, int], Any] = {}
    for term in terms:
        spend(row_seconds + len(term.weights) * weight_seconds)
        urn = Urn(split.objects - term.fixed, errors, split.train - term.in_train)
        if urn.support:
            row = fmpq_poly([0] * (urn.support.start - span.start) + list(urn.counts()))
            for added, weight in term.weights.items():
                rows[added, term.shift] = rows.get((added, term.shift), 0) + row * weight

    law: dict[tuple[int, int], int | Fraction] = {}
    for (added, shift), row in rows.items():
        spend(read_seconds)
        for s, ways in enumerate(row.coeffs(), span.start + shift):
            if ways:
                exact = int(ways.p) if ways.q == 1 else Fraction(int(ways.p), int(ways.q))
                law[errors + added, s] = law.get((errors + added, s), 0) + exact
    return law


def single_law(split: Split, errors: int) -> ClosedLaw:
    """The hypergeometric law of one algorithm."""
    return add_up(split, errors, [Term({0: 1})], count=1, layers=1)


def lcm_bits(most: int) -> float:
    """About log₂ lcm(1, …, ``most``): the length of a denominator that shares out ties."""
    return most / math.log(2)
