"""Sokolov's bound: a chosen algorithm must also do no worse than a minimal one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate

import numpy as np

from combo_bounds.bounds._assumptions import setting
from combo_bounds.bounds._tails import TailTerms, splitting_connectivity_terms
from combo_bounds.core._bits import Array
from combo_bounds.core._budget import progress, require, spend
from combo_bounds.core._counts import Urn, binomial, binomial_bits
from combo_bounds.core._errors import LimitError
from combo_bounds.core._family import AnyFamily
from combo_bounds.core._limits import DEFAULT_MEMORY_GB
from combo_bounds.core._matrix import LossMatrix, remembered
from combo_bounds.core._numbers import Rational, read_eps
from combo_bounds.core._results import UpperBound
from combo_bounds.core._split import Split, TrainSize
from combo_bounds.structure._graph import connectivity_graph

_PAIRS_AT_ONCE = 1 << 21


def sokolov(
    family: AnyFamily, eps: Rational = "0.05", *, train_size: TrainSize = None, digits: int = 15
) -> UpperBound:
    """Q_ε of ERM ≤ Σ_a Σ_{t ≤ min(b,c)} C(b,t) Σ_s C(m−b, s−t) C(L−u−m, ℓ−u−s) / N over δ ≥ ε.

    Here b = |a∖z| and c = |z∖a| for a minimal algorithm z. Each a takes the least term over z and
    its splitting–connectivity term.

    >>> sokolov([[1, 0, 0, 0, 0, 0], [0, 1, 1, 1, 0, 0]], "-1").value
    Fraction(3, 2)
    """
    matrix, split = setting(family, train_size)
    return sokolov_terms(matrix, split, read_eps(eps)).bound(digits)


@dataclass(frozen=True)
class _Envelope:
    """For algorithms alike: N times the least term over z, by the most train errors allowed."""

    algorithms: Sequence[int]
    errors: int
    support: range
    least: Sequence[int]


def sokolov_terms(matrix: LossMatrix, split: Split, eps: Fraction) -> TailTerms:
    envelopes = remembered(matrix, ("sokolov", split), lambda: _envelopes(matrix, split))
    weights = splitting_connectivity_terms(matrix, split, eps).by_algorithm(len(matrix))
    for envelope in envelopes:
        most = min(split.most_train_errors(envelope.errors, eps), envelope.support[-1])
        term = envelope.least[most - envelope.support[0]] if most in envelope.support else 0
        for a in envelope.algorithms:
            weights[a] = min(weights[a], term)
    return TailTerms([([a], weight) for a, weight in enumerate(weights)], split)


def _envelopes(matrix: LossMatrix, split: Split) -> list[_Envelope]:
    graph, classes = connectivity_graph(matrix), defaultdict(list)
    for a, pairs in enumerate(_useful_pairs(matrix, np.array(graph.inferiority) == 0)):
        m, u = matrix.errors[a], graph.upper_connectivity[a]
        if pairs and (urn := Urn(split.objects - u, m, split.train - u)).support:
            classes[urn, pairs].append(a)
    bits = binomial_bits(split.objects, split.train)
    cell_seconds = 1.5e-6 + 1e-9 * bits + 3e-13 * bits**2
    require(sum(len(urn.support) * len(pairs) for urn, pairs in classes) * cell_seconds)
    if sum(len(urn.support) for urn, _ in classes) * (40 + bits / 7) > DEFAULT_MEMORY_GB * 1e9 / 4:
        raise LimitError("its tables would not fit in memory")
    envelopes: list[_Envelope] = []
    for (urn, pairs), algorithms in classes.items():
        progress("Computing sokolov", len(envelopes) / len(classes))
        spend(len(urn.support) * len(pairs) * cell_seconds)
        sums = zip(*(accumulate(_cells(urn, b, c)) for b, c in pairs), strict=True)
        envelopes.append(_Envelope(algorithms, urn.marked, urn.support, list(map(min, sums))))
    return envelopes


def _cells(urn: Urn, b: int, c: int) -> Iterator[int]:
    """For each s, the splits with s train errors, at most c of them among b given ones."""
    m, correct = urn.marked, urn.size - urn.marked
    own = Urn(m, b, urn.support[0]).at_most(c)
    others, at_edge = binomial(correct, urn.draws - urn.support[0]), 0
    for s in urn.support:
        yield own * others
        at_edge = at_edge * (m - b - s + c + 1) // (s - c) if at_edge else Urn(m, b, s).count(c)
        # One more train error keeps t ≤ c, unless t was c and it is among the b.
        own = ((m - s) * own - (b - c) * at_edge) // (s + 1)
        others = others * (urn.draws - s) // (correct - urn.draws + s + 1)


def _useful_pairs(matrix: LossMatrix, minimal: Array) -> Iterator[tuple[tuple[int, int], ...]]:
    """For each algorithm, the (b, c) that no other pair beats with b no less and c no more.

    With c = 0 or c ≥ b the term is no less than the splitting–connectivity term.
    """
    row_seconds = 1e-5 + int(minimal.sum()) * (1.5e-8 + 3e-11 * len(matrix.objects))
    require(len(matrix) * row_seconds)
    errors, lowest = np.array(matrix.errors), matrix.array[minimal].astype(np.float32)
    most = int(errors[minimal].max())
    step = max(1, _PAIRS_AT_ONCE // max(len(lowest), len(matrix.objects)))
    for start in range(0, len(matrix), step):
        rows = matrix.array[start : start + step]
        spend(len(rows) * row_seconds)
        shared = (rows.astype(np.float32) @ lowest.T).astype(np.int64)
        b, c = errors[start : start + step, None] - shared, errors[minimal] - shared
        largest = np.zeros((len(rows), most + 1), np.int64)
        places = np.arange(len(rows))[:, None] * (most + 1) + c
        np.maximum.at(largest.reshape(-1), places.ravel(), b.ravel())
        useful = largest > np.arange(most + 1)
        useful[:, 0] = False
        useful[:, 1:] &= largest[:, 1:] > np.maximum.accumulate(largest, axis=1)[:, :-1]
        for line, wanted in zip(largest, useful, strict=True):
            yield tuple((int(line[c]), int(c)) for c in wanted.nonzero()[0])
