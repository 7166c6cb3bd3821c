"""Each bound beside the true value."""

import math
from collections.abc import Iterator
from fractions import Fraction

from combo_bounds.core._numbers import short_text
from combo_bounds.core._results import Estimate, Unavailable, UpperBound, Value
from combo_bounds.report._blocks import Grid, bound_text, value_text
from combo_bounds.report._columns import bound_columns, ratio
from combo_bounds.report._report import Bounds, Settings


def bound_tables(bounds: Bounds, settings: Settings) -> Iterator[Grid]:
    for quantity, column in bound_columns(bounds):
        truth = quantity.read(bounds.compared_with)
        with_lambda = quantity.section == "eof"
        rows, notes = [], []
        if truth is not None:
            kind = "estimate" if isinstance(truth, Estimate) else "exact"
            rows.append([f"true value ({kind})", value_text(truth, settings.digits)])
        for key, bound in column.items():
            if isinstance(bound, Unavailable):
                applies = bound.kind == "skipped"
                notes.append(f"{key} skipped: {bound.reason}." if applies else f"{bound.reason}.")
                continue
            rows.append([key, bound_text(bound), _ratio_text(bound, truth)])
            if with_lambda:
                rows[-1] += [_lambda_text(bound), bound.target]
        header = [f"Bounds on {quantity.label}", "at most", "× true"]
        yield Grid(header + ["λ", "bounds"] * with_lambda, rows, notes)


def _ratio_text(bound: UpperBound, truth: Value | None) -> str:
    times = ratio(bound, truth)
    if times is None:
        return ""
    return "1 (equal)" if times == 1 else short_text(times, 4)


def _lambda_text(bound: UpperBound) -> str:
    if bound.lambda_ is None:
        return ""
    if bound.lambda_ == math.inf:
        return "→ ∞"
    return short_text(Fraction(bound.lambda_), 4) if bound.lambda_ else "→ 0"
