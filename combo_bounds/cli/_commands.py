"""The commands. Each turns its options into library calls and prints the result."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated

import typer

from combo_bounds.cli._options import (
    EXAMPLE,
    Input,
    Json,
    Question,
    Run,
    Sizes,
    Source,
    TimeLimit,
    asking,
    running,
    spread_groups,
)
from combo_bounds.cli._progress import showing_progress
from combo_bounds.core._budget import limited
from combo_bounds.core._errors import LimitError
from combo_bounds.core._family import as_matrix
from combo_bounds.core._results import Unavailable
from combo_bounds.core._version import __version__
from combo_bounds.io._atomic import refuse_to_overwrite
from combo_bounds.io._write import write_matrix
from combo_bounds.laws import _exact, _sample
from combo_bounds.report import _analyze
from combo_bounds.report._json import dumps, matrix_document
from combo_bounds.report._report import Report
from combo_bounds.report._text import printable_text

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Quantities = Annotated[
    list[str] | None,
    asking("eof|ccv|tail|selection", "Compute only this. Repeatable.", "--quantity"),
]


def command(function: Callable[..., None]) -> None:
    app.command(function.__name__)(spread_groups(function))


def _show(report: Report, json: bool) -> None:
    print(report.to_json() if json else report, flush=True)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"combo-bounds {__version__}")
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """How much does choosing the best algorithm on a train set overfit?

    Exit status: 0 done, 2 bad input, 3 beyond a limit.
    """


@command
def analyze(
    *,
    source: Source = EXAMPLE,
    question: Question,
    how: Input,
    time_limit: TimeLimit = 10,
    run: Run,
    json: Json = False,
) -> None:
    """Everything that fits the time limit. With no SOURCE, a built-in example."""
    with showing_progress():
        report = question.blank_report(how.load(source), run.work)
        with limited(time_limit, run.work):
            report = _analyze.with_everything(report, run.means())
    _show(report, json)


@command
def graph(
    *,
    source: Source,
    sizes: Sizes,
    how: Input,
    time_limit: TimeLimit = 10,
    run: Run,
    json: Json = False,
) -> None:
    """The splitting–connectivity graph and the cube criterion."""
    with showing_progress():
        report = sizes.blank_report(how.load(source), run.work)
        with limited(time_limit, run.work):
            report = _analyze.with_structure(report)
    if isinstance(report.graph, Unavailable):
        raise LimitError(f"the graph is out of reach: {report.graph.reason}")
    _show(report, json)


@command
def exact(
    *,
    source: Source,
    question: Question,
    quantities: Quantities = None,
    how: Input,
    engine: Annotated[str | None, running("NAME", f"One of {', '.join(_exact.ENGINES)}.")] = None,
    time_limit: TimeLimit = 600,
    run: Run,
    json: Json = False,
) -> None:
    """The overfitting over all splits, in rationals, or an early refusal."""
    means = run.means()
    with showing_progress():
        report = question.blank_report(how.load(source), run.work)
        with limited(time_limit, run.work):
            result = _exact.exact(
                *report._question,
                quantities=quantities,
                engine=engine,
                memory_limit=means.memory_limit,
                **means.running,
            )
    _show(replace(report, overfitting=result), json)


@command
def bounds(
    *,
    source: Source,
    question: Question,
    how: Input,
    time_limit: TimeLimit = 10,
    run: Run,
    json: Json = False,
) -> None:
    """Every upper bound, beside the true value."""
    with showing_progress():
        report = question.blank_report(how.load(source), run.work)
        with limited(time_limit, run.work):
            report = _analyze.with_bounds(report, run.means())
    _show(report, json)


@command
def sample(
    *,
    source: Source,
    question: Question,
    quantities: Quantities = None,
    how: Input,
    splits: Annotated[
        int | None, running("N", "Draw this many, however long it takes. Default: up to 2²⁰.")
    ] = None,
    time_limit: TimeLimit = 10,
    run: Run,
    json: Json = False,
) -> None:
    """The overfitting as estimates from random splits, with confidence intervals."""
    means = run.means()
    with showing_progress():
        report = question.blank_report(how.load(source), run.work)
        with limited(time_limit, run.work):
            result = _sample.sample(
                *report._question,
                quantities=quantities,
                splits=splits,
                confidence=means.confidence,
                seed=means.seed,
                **means.running,
            )
    _show(replace(report, overfitting=result), json)


@command
def generate(
    *,
    source: Source,
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="FILE", help="The CSV file to write.")
    ] = "-",
    how: Input,
    json: Json = False,
) -> None:
    """Write a family's matrix, or a clean copy of a file, as CSV."""
    refuse_to_overwrite(output, source)
    with showing_progress():
        matrix = as_matrix(how.load(source))
        if output != "-":
            write_matrix(matrix, output)
    if json:
        print(dumps(matrix_document(matrix, output)), flush=True)
    elif output == "-":
        write_matrix(matrix, output)
    else:
        print(printable_text(f"Wrote {matrix.rows:,} × {len(matrix.objects):,} to {output}."))
