"""Monte Carlo over the splits."""

from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby

import numpy as np

from combo_bounds.core._bits import Array, pack
from combo_bounds.core._budget import limited, progress, spend
from combo_bounds.core._counts import Urn
from combo_bounds.core._errors import LimitError
from combo_bounds.core._family import AnyFamily, as_matrix
from combo_bounds.core._limits import MAX_SPLITS
from combo_bounds.core._matrix import LossMatrix
from combo_bounds.core._numbers import Rational, read_integer, read_level
from combo_bounds.core._results import Estimate
from combo_bounds.core._split import Split, TrainSize, read_method
from combo_bounds.core._workers import Workers
from combo_bounds.laws._confidence import SampledLaw
from combo_bounds.laws._contest import tie_order
from combo_bounds.laws._result import Overfitting, read_quantities
from combo_bounds.laws._table import Row, Table

DEFAULT_SPLITS = 1 << 20


@dataclass(frozen=True)
class _Draw:
    """All that a piece of sampling needs. Piece i has a random stream of its own."""

    rows: Array
    pulls: Array
    shares_ties: bool
    split: Split
    seed: int

    @property
    def piece_size(self) -> int:
        """Set by the matrix alone, so that the number of workers cannot change a result."""
        fitting = int(0.05 / self.split_seconds)
        return 1 << min(16, max(6, fitting.bit_length() - 1))

    @property
    def split_seconds(self) -> float:
        algorithms, words = self.rows.shape
        return 1.5e-7 + words * 6e-9 + algorithms * (words + 3) * 2e-10


def _draw_piece(draw: _Draw, index: int, count: int) -> dict[tuple[int, int, int], int]:
    """How often each (row, train size, train errors) came up."""
    from combo_bounds.laws._sampling_kernel import choose, draw_subsets

    for_splits, for_ties = np.random.SeedSequence(draw.seed, spawn_key=(index,)).spawn(2)
    objects = draw.split.objects
    trains = draw_subsets(for_splits.generate_state(4, np.uint64), objects, draw.split.train, count)
    tie_draws = np.random.PCG64(for_ties).random_raw(count * draw.shares_ties) >> np.uint64(1)
    winners, errors, sizes = choose(
        draw.rows, draw.pulls, objects, trains, tie_draws.view(np.int64)
    )
    cells, counts = np.unique((winners * objects + sizes) * objects + errors, return_counts=True)
    places = np.unravel_index(cells, (len(draw.rows), objects, objects))
    return dict(zip(zip(*(p.tolist() for p in places), strict=True), counts.tolist(), strict=True))


def sample(
    family: AnyFamily,
    train_size: TrainSize = None,
    method: str = "pessimistic",
    *,
    quantities: Iterable[str] | None = None,
    splits: int | None = None,
    confidence: Rational = 0.99,
    seed: int = 0,
    time_limit: float | None = 10,
    work: int | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
) -> Overfitting[Estimate]:
    """Estimates of the overfitting of ``method``, from independent uniform splits.

    It draws ``splits`` splits however long that takes; or else 2²⁰, or as many as fit the time
    limit. Each interval covers its quantity with probability at least ``confidence``. The seed
    and the number of splits fix the result.

    >>> result = sample([[0, 0, 0, 0], [1, 0, 0, 0], [1, 1, 0, 0]], splits=10_000)
    >>> Fraction(1, 3) in result.eof, result.eof.splits
    (True, 10000)
    """
    wanted, workers = read_quantities(quantities), Workers.of(jobs, executor)
    level = read_level(confidence, "the confidence")
    matrix = as_matrix(family)
    split = Split.of(len(matrix.objects), train_size)
    errors = np.array(matrix.errors)
    order = tie_order(errors, read_method(method))
    draw = _Draw(
        rows=pack(matrix.array)[order],
        pulls=errors[order] * (method == "max-gap"),
        shares_ties=method == "randomized",
        split=split,
        seed=read_integer(seed, "the seed", 0),
    )
    goal = DEFAULT_SPLITS if splits is None else read_integer(splits, "splits", 1, MAX_SPLITS)
    cells: Counter[tuple[int, int, int]] = Counter()
    with (
        limited(time_limit, work),
        closing(workers.map(_draw_piece, _pieces(draw, goal))) as pieces,
    ):
        for piece in pieces:
            cells.update(piece)
            progress("Sampling splits", cells.total() / goal)
            if splits is None:
                try:
                    spend(draw.piece_size * draw.split_seconds)
                except LimitError:
                    break
    table = _table(matrix, order, cells)
    law = SampledLaw(table, *_ranges(matrix, split, method), float(level), float(1 - level), seed)
    return Overfitting("estimate", "sampling", method, split.train, wanted, law)


def _pieces(draw: _Draw, splits: int) -> Iterator[tuple[_Draw, int, int]]:
    for index, start in enumerate(range(0, splits, draw.piece_size)):
        yield draw, index, min(draw.piece_size, splits - start)


def _table(matrix: LossMatrix, order: Array, cells: Counter[tuple[int, int, int]]) -> Table:
    rows = []
    for (winner, size), group in groupby(sorted(cells), key=lambda cell: cell[:2]):
        a, seen = int(order[winner]), list(group)
        split = Split(len(matrix.objects), size)
        rows.append(
            Row([a], matrix.errors[a], split, [c[2] for c in seen], [cells[c] for c in seen])
        )
    return Table(matrix.algorithms, rows, cells.total())


def _ranges(
    matrix: LossMatrix, split: Split, method: str
) -> tuple[tuple[Fraction, Fraction], tuple[Fraction, Fraction]]:
    """What the gap and the test error rate can be at all, which the intervals depend on."""
    most = split.train if method == "max-gap" else min(matrix.errors)
    extremes = [
        (m, s)
        for m in set(matrix.errors)
        for support in [Urn(split.objects, m, split.train).support]
        for s in (support[0], min(support[-1], most))
        if support[0] <= most
    ]
    gaps, missed = [split.scaled_gap(m, s) for m, s in extremes], [m - s for m, s in extremes]
    return (
        (Fraction(min(gaps), split.gap_scale), Fraction(max(gaps), split.gap_scale)),
        (Fraction(min(missed), split.test), Fraction(max(missed), split.test)),
    )
