"""The table w(a, s) of the splitting–connectivity argument, and its coarser relatives."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import repeat

from combo_bounds.core._budget import spend
from combo_bounds.core._counts import Urn
from combo_bounds.core._matrix import LossMatrix
from combo_bounds.core._split import Split
from combo_bounds.structure._graph import connectivity_graph


@dataclass(frozen=True)
class WeightRow:
    """N·w(a, s) = ``urn.count(s)`` for each of ``algorithms``, which share m, u and q."""

    algorithms: Sequence[int]
    errors: int
    urn: Urn


def splitting_connectivity_weights(matrix: LossMatrix, split: Split) -> list[WeightRow]:
    """Counts the splits with the generating set in train and the forbidding set in test."""
    graph = connectivity_graph(matrix)
    return _rows(matrix, split, graph.upper_connectivity, graph.inferiority)


def uniform_connectivity_weights(matrix: LossMatrix, split: Split) -> list[WeightRow]:
    """The same with d in place of q."""
    graph = connectivity_graph(matrix)
    return _rows(matrix, split, graph.upper_connectivity, graph.lower_connectivity)


def plain_weights(matrix: LossMatrix, split: Split) -> list[WeightRow]:
    """The same with u = q = 0: each algorithm's own hypergeometric law."""
    return _rows(matrix, split, repeat(0), repeat(0))


def total_weight(rows: Iterable[WeightRow]) -> int:
    """N times the mass of a table."""
    counts: dict[Urn, int] = defaultdict(int)
    for row in rows:
        counts[Urn(row.urn.size, 0, row.urn.draws)] += len(row.algorithms)
    total = 0
    for urn, count in counts.items():
        spend(200 * urn.step_seconds)
        total += count * urn.total
    return total


def _rows(
    matrix: LossMatrix, split: Split, in_train: Iterable[int], in_test: Iterable[int]
) -> list[WeightRow]:
    classes = defaultdict(list)
    for a, key in enumerate(zip(matrix.errors, in_train, in_test, strict=False)):
        classes[key].append(a)
    rows = [
        WeightRow(members, m, Urn(split.objects - u - q, m - q, split.train - u))
        for (m, u, q), members in sorted(classes.items())
    ]
    return [row for row in rows if row.urn.support]
