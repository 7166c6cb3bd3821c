"""The commands. Each turns its options into library calls and prints the result."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from json import dumps
from typing import Annotated, Any

import typer

from combo_bounds.cli._options import (
    EXAMPLE,
    BoundOptions,
    Input,
    Json,
    Question,
    Run,
    Source,
    TimeLimit,
    asking,
    running,
    spread_groups,
)
from combo_bounds.cli._progress import showing_progress
from combo_bounds.core._budget import limited, progress, share
from combo_bounds.core._errors import InputError, LimitError
from combo_bounds.core._family import as_matrix
from combo_bounds.core._results import Unavailable
from combo_bounds.core._version import __version__
from combo_bounds.io._atomic import refuse_to_overwrite, write_whole
from combo_bounds.io._pairs import read_pairs
from combo_bounds.io._write import write_matrix
from combo_bounds.laws import _exact
from combo_bounds.report import _analyze, _pictures
from combo_bounds.report._curve import trace
from combo_bounds.report._explain import explanation
from combo_bounds.report._json import matrix_document
from combo_bounds.report._means import Means
from combo_bounds.report._report import Document, Report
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


def _answer(
    compute: Callable[[Report, Means], Document],
    source: str,
    how: Input,
    question: Question,
    time_limit: float | None,
    run: Run,
    json: bool,
    save: Callable[[Any], None] | None = None,
) -> None:
    """Read, compute under the limit, save and print."""
    with run.means() as means, showing_progress():
        report = question.blank_report(how.load(source), run.work)
        with limited(time_limit, run.work):
            document = compute(report, means)
        text = document.to_json() if json else str(document)
        if save:
            progress("Drawing")
            save(document)
    print(text, flush=True)


def _saving(
    path: str | None, suffixes: Sequence[str], source: str, write: Callable[[Any, str], None]
) -> Callable[[Any], None] | None:
    """What writes a document to ``path``, which is checked now, before any work."""
    if path is None:
        return None
    refuse_to_overwrite(path, source)
    _pictures.check_picture_path(path, suffixes)
    return lambda document: write(document, path)


def _file(help: str, *flags: str) -> Any:
    return typer.Option(*flags, metavar="FILE", help=help)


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
    html: Annotated[str | None, _file("Also write the report, with pictures.", "--html")] = None,
) -> None:
    """Everything that fits the time limit. With no SOURCE, a built-in example."""

    def write(report: Report, path: str) -> None:
        write_whole(path, report.to_html().encode())

    save = _saving(html, _pictures.HTML_SUFFIXES, source, write)
    _answer(_analyze.with_everything, source, how, question, time_limit, run, json, save)


@command
def graph(
    *,
    source: Source,
    question: Question,
    how: Input,
    time_limit: TimeLimit = 10,
    run: Run,
    json: Json = False,
    output: Annotated[
        str | None, _file("Also write .svg, .png, .pdf, .graphml or .dot.", "--output", "-o")
    ] = None,
) -> None:
    """The splitting–connectivity graph and the cube criterion."""

    def compute(report: Report, means: Means) -> Report:
        report = _analyze.with_structure(report)
        if isinstance(report.graph, Unavailable):
            raise LimitError(f"the graph is out of reach: {report.graph.reason}")
        return report

    def write(report: Any, path: str) -> None:
        criterion = None if isinstance(report.criterion, Unavailable) else report.criterion
        _pictures.write_graph(report.graph, criterion, path)

    save = _saving(output, _pictures.GRAPH_SUFFIXES, source, write)
    _answer(compute, source, how, question, time_limit, run, json, save)


@command
def exact(
    *,
    source: Source,
    question: Question,
    quantities: Quantities = None,
    how: Input,
    engine: Annotated[
        str | None, running("NAME", f"One of {', '.join(_exact.ENGINES)}, formula.")
    ] = None,
    time_limit: TimeLimit = 600,
    run: Run,
    json: Json = False,
) -> None:
    """The overfitting over all splits, in rationals, or an early refusal."""

    def compute(report: Report, means: Means) -> Report:
        result = means.exact(*report._question, quantities=quantities, engine=engine)
        return replace(report, overfitting=result)

    _answer(compute, source, how, question, time_limit, run, json)


@command
def bounds(
    *,
    source: Source,
    question: Question,
    asked: BoundOptions,
    how: Input,
    time_limit: TimeLimit = 10,
    run: Run,
    json: Json = False,
) -> None:
    """Every upper bound, beside the true value."""

    def compute(report: Report, means: Means) -> Report:
        with share(0.7 if asked.classical else 1):
            report = _analyze.with_bounds(
                report, means, asked.extras(as_matrix(report.family), how.encoding)
            )
        if not asked.classical:
            return report
        from combo_bounds.report._classical import classical_section

        return replace(
            report, classical=classical_section(as_matrix(report.family), report.settings, means)
        )

    _answer(compute, source, how, question, time_limit, run, json)


@command
def certify(
    *,
    source: Source,
    question: Question,
    quantities: Quantities = None,
    how: Input,
    time_limit: TimeLimit = 10,
    run: Run,
    json: Json = False,
) -> None:
    """The overfitting as intervals that hold for certain, and narrow with more time."""

    def compute(report: Report, means: Means) -> Report:
        result = means.certify(*report._question, quantities=quantities)
        work = result.work if run.work is None else run.work
        return replace(report, overfitting=result, settings=replace(report.settings, work=work))

    _answer(compute, source, how, question, time_limit, run, json)


@command
def sample(
    *,
    source: Source,
    question: Question,
    quantities: Quantities = None,
    groups: Annotated[
        str | None, asking("FILE", "Split whole groups, from lines of object and group.")
    ] = None,
    train_groups: Annotated[str | None, asking("N|P%", "Groups in train. Default: half.")] = None,
    how: Input,
    splits: Annotated[int | None, running("N", "Draw this many. Default: up to 2²⁰.")] = None,
    width: Annotated[str | None, running("W", "Draw until the intervals are this narrow.")] = None,
    time_limit: Annotated[
        float | None, running("SECONDS", "Default: 10, or none with --splits or --width.")
    ] = None,
    run: Run,
    json: Json = False,
) -> None:
    """The overfitting as estimates from random splits, with confidence intervals."""

    def compute(report: Report, means: Means) -> Report:
        matrix = as_matrix(report.family)
        result = means.sample(
            matrix,
            question.train,
            question.method,
            quantities=quantities,
            splits=splits,
            width=width,
            groups=groups and read_pairs(groups, matrix.objects, "group", how.encoding),
            train_groups=train_groups,
        )
        settings = replace(report.settings, train_size=result.train_size)
        return replace(report, overfitting=result, settings=settings)

    _answer(compute, source, how, question, time_limit, run, json)


@command
def curve(
    *,
    source: Source,
    x: Annotated[str, asking("eps|train|top", "What varies along the curve.", "--x")] = "eps",
    at: Annotated[list[str] | None, asking("X", "A value of x. Repeatable.")] = None,
    points: Annotated[int, asking("N", "About how many values of x, if none is given.")] = 10,
    quantity: Annotated[
        str | None, asking("eof|ccv|tail", "Default: tail against eps, otherwise eof.")
    ] = None,
    question: Question,
    how: Input,
    time_limit: TimeLimit = 10,
    run: Run,
    json: Json = False,
    output: Annotated[
        str | None, _file("Also draw it, as .svg, .png or .pdf.", "--output", "-o")
    ] = None,
) -> None:
    """Q against ε, or EOF against the train size or the number of best algorithms kept."""
    if x != "eps" and len(question.eps or []) > 1:
        raise InputError(f"a curve against {x} is for one --eps")

    def compute(report: Report, means: Means) -> Document:
        places = at or (question.eps if x == "eps" else None)
        return trace(report, means, x, places, points, quantity)

    save = _saving(output, _pictures.PICTURE_SUFFIXES, source, _pictures.write_curve)
    _answer(compute, source, how, question, time_limit, run, json, save)


@command
def explain(
    *,
    source: Source,
    algorithm: Annotated[str | None, asking("NAME", "The algorithm to explain.")] = None,
    question: Question,
    how: Input,
    time_limit: TimeLimit = 10,
    run: Run,
    json: Json = False,
) -> None:
    """One algorithm's part in the bound or, for a tiny family, the table of all splits."""
    _answer(partial(explanation, algorithm=algorithm), source, how, question, time_limit, run, json)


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
