"""A report in words and tables: the answer first, then the evidence."""

import heapq
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from combo_bounds.core._matrix import LossMatrix
from combo_bounds.core._numbers import short_text
from combo_bounds.core._results import Estimate, Unavailable
from combo_bounds.laws._result import Overfitting
from combo_bounds.report._blocks import (
    Block,
    Grid,
    Paragraph,
    counted,
    kind_text,
    listed,
    percent,
    short_fraction,
    value_text,
)
from combo_bounds.report._bound_tables import bound_tables
from combo_bounds.report._classical_output import classical_blocks
from combo_bounds.report._columns import central, quantities
from combo_bounds.report._report import Report, Settings
from combo_bounds.structure._criterion import Criterion
from combo_bounds.structure._graph import ConnectivityGraph

_METHOD_WORDS = {
    "pessimistic": "the fewest train errors (ties to the worst on test)",
    "optimistic": "the fewest train errors (ties to the best on test)",
    "randomized": "the fewest train errors (ties at random)",
    "max-gap": "the largest test–train gap",
}
_WINNERS_SHOWN = 4
_ALGORITHMS_SHOWN = 15


def report_blocks(report: Report) -> list[Block]:
    answer = report.overfitting or (report.bounds and report.bounds.compared_with)
    opening = list(reading_lines(report.matrix))
    if isinstance(answer, Overfitting):
        opening += _answer_lines(answer, report)
    if report.criterion:
        opening.append(_criterion_line(report.criterion))
    if isinstance(report.criterion, Criterion) and answer is None:
        verdict = "hold" if report.criterion.size_conditions_hold else "do not hold"
        opening.append(
            f"Its size conditions, ℓ ≥ 2·max u and k ≥ 2·max q, {verdict} at train size "
            f"{report.criterion.train_size:,}."
        )
    if report.settings.work is not None:
        opening.append(f"Limited by --work {report.settings.work} in place of the clock.")
    blocks: list[Block] = [Paragraph(opening)]
    if isinstance(report.overfitting, Overfitting):
        blocks += _overfitting_tables(report.overfitting, report)
    if report.bounds:
        blocks += bound_tables(report.bounds, report.settings)
    if report.classical:
        blocks += classical_blocks(report.classical, report.settings)
    if isinstance(report.graph, ConnectivityGraph):
        blocks += _graph_blocks(report.graph, detailed=answer is None)
    return blocks


def reading_lines(matrix: LossMatrix) -> Iterator[str]:
    reading, objects = matrix.reading, len(matrix.objects)
    distinct = f" ({len(matrix):,} distinct)" if len(matrix) < matrix.rows else ""
    place = "rows" if reading.rows == "algorithms" else "columns"
    meaning = "an error" if reading.values == "errors" else "a correct answer"
    yield (
        f"Read {reading.source or 'a matrix'} as {counted(matrix.rows, 'algorithm')}{distinct} "
        f"in {place} × {counted(objects, 'object')}, with 1 meaning {meaning}. "
        + " ".join(reading.notes)
    ).strip()
    fewest = min(matrix.errors)
    best = [name for name, m in zip(matrix.algorithms, matrix.errors, strict=True) if m == fewest]
    yield (
        f"Best on all objects: {listed(best)}, with {counted(fewest, 'error')} "
        f"(error rate {percent(Fraction(fewest, objects))})."
    )


def _answer_lines(result: Overfitting[Any], report: Report) -> Iterator[str]:
    choosing = (
        f"Choosing {_METHOD_WORDS[result.method]} on {result.train_size:,} of the "
        f"{len(report.matrix.objects):,} objects"
    )
    if "eof" not in result.quantities:
        yield f"{choosing}."
        return
    eof = result.eof
    kind = "an estimate" if isinstance(eof, Estimate) else "exact"
    yield (
        f"{choosing} overfits by {short_text(central(eof), 3)} on average ({kind}): the winner's "
        f"test error rate is that much above its train error rate."
    )


def _criterion_line(criterion: Criterion | Unavailable) -> str:
    if isinstance(criterion, Unavailable):
        return f"The graph and the cube criterion were skipped: {criterion.reason}."
    if criterion.holds:
        return (
            "The cube criterion holds: the splitting–connectivity bound is exact for "
            "pessimistic ERM."
        )
    failure = f"The cube criterion fails: {criterion.witness}."
    if criterion.bound_is_exact:
        return (
            f"{failure} Yet the mass is 1, so the splitting–connectivity bound is exact at this "
            "train size, where the criterion's size conditions do not hold."
        )
    excess = criterion.mass - 1
    mass = short_text(criterion.mass, 4) if excess > 0.001 else f"1 + {short_text(excess, 2)}"
    return f"{failure} The splitting–connectivity bound is not exact: its mass is {mass}, not 1."


def _overfitting_tables(result: Overfitting[Any], report: Report) -> Iterator[Block]:
    settings = report.settings
    values = [(q, value) for q in quantities(settings) if (value := q.read(result)) is not None]
    if values:
        rows = [
            [quantity.label, value_text(value, settings.digits)]
            + ([short_fraction(value)] if isinstance(value, Fraction) else [])
            for quantity, value in values
        ]
        kind = f"exact, by {result.engine}" if result.kind == "exact" else kind_text(values[0][1])
        header = ["Overfitting", kind, "as a fraction"]
        meaning = (
            "The gap is the chosen algorithm's test error rate minus its train error rate. "
            "EOF is its mean over the splits, and CCV is the mean test error rate."
        )
        yield Grid(header[: len(rows[0])], rows, meaning=meaning)
    if "selection" in result.quantities:
        yield _winners(result, report.matrix, settings, brief=report.bounds is not None)


def _winners(result: Overfitting[Any], matrix: LossMatrix, settings: Settings, brief: bool) -> Grid:
    shares = list(result.selection.values())
    chosen = [a for a, share in enumerate(shares) if central(share)]
    most = _WINNERS_SHOWN if brief else _ALGORITHMS_SHOWN
    shown = heapq.nlargest(most, chosen, key=lambda a: central(shares[a]))
    rows = [
        [matrix.algorithms[a], f"{matrix.errors[a]:,}", value_text(shares[a], settings.digits)]
        for a in shown
    ]
    others = len(chosen) - len(shown)
    return Grid(
        ["Who wins", "errors", f"share of splits ({result.kind})"],
        rows,
        [f"… and {others:,} more; --json lists all."] if others else [],
        "How often each algorithm is the one chosen on the train set.",
    )


def _graph_blocks(graph: ConnectivityGraph, detailed: bool) -> Iterator[Block]:
    layers, matrix = graph.layers, graph.matrix
    summary = (
        f"Graph: {counted(graph.edge_count, 'edge')}, {counted(len(graph.sources), 'source')}, "
        f"{counted(len(graph.sinks), 'sink')}, {counted(len(layers), 'layer')} from "
        f"{min(layers):,} to {max(layers):,} errors."
    )
    if not detailed:
        yield Paragraph([summary])
        return
    profile = listed([f"{m}: {size:,}" for m, size in layers.items()], 12)
    yield Paragraph(
        [
            summary,
            f"Sources: {listed(graph.sources)}. Sinks: {listed(graph.sinks)}.",
            f"Algorithms by number of errors: {profile}.",
        ]
    )
    shown = heapq.nsmallest(_ALGORITHMS_SHOWN, range(len(matrix)), key=matrix.errors.__getitem__)
    numbers = matrix.errors, graph.upper_connectivity, graph.lower_connectivity, graph.inferiority
    others = len(matrix) - len(shown)
    yield Grid(
        ["Algorithm", "errors m", "upper connectivity u", "lower connectivity d", "inferiority q"],
        [
            [listed([matrix.algorithms[a], *matrix.aliases[a]]), *(str(n[a]) for n in numbers)]
            for a in shown
        ],
        [f"… and {others:,} more; --json lists all."] if others else [],
    )
