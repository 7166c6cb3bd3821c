"""Options that commands share. Each group is a dataclass, which a command takes as one argument."""

import dataclasses
import functools
import inspect
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Any

from typer import Argument, Option

from combo_bounds.cli._cluster import connected
from combo_bounds.core._counts import binomial_sum
from combo_bounds.core._errors import InputError
from combo_bounds.core._family import AnyFamily, as_matrix
from combo_bounds.core._limits import DEFAULT_MEMORY_GB
from combo_bounds.core._matrix import LossMatrix, algorithm_positions
from combo_bounds.core._numbers import read_integer
from combo_bounds.families._catalogue import looks_like_family, parse
from combo_bounds.io._pairs import read_weights
from combo_bounds.io._read import read_matrix
from combo_bounds.report._analyze import blank_report
from combo_bounds.report._bounds_section import Extras
from combo_bounds.report._means import Means
from combo_bounds.report._report import Report

ERROR_FREE = "error-free"
EXAMPLE = "monotone-chain:objects=200,errors=10,length=50"

Source = Annotated[
    str,
    Argument(
        metavar="SOURCE",
        help=f"A file, - for standard input, or a family such as {EXAMPLE}.",
        show_default=False,
    ),
]
Json = Annotated[bool, Option("--json", help="Print one JSON document.")]


def _panel(panel: str) -> Callable[..., Any]:
    def option(metavar: str | None, help: str, *flags: str) -> Any:
        return Option(*flags, metavar=metavar, help=help, rich_help_panel=panel)

    return option


reading, asking, bounding, running = map(_panel, ("Reading", "Question", "Bounds", "Running"))

TimeLimit = Annotated[float, running("SECONDS", "Counted from the end of reading.")]


@dataclass(frozen=True)
class Input:
    values: Annotated[
        str | None, reading("errors|correct", "What a 1 means. Wide tables default to errors.")
    ] = None
    rows: Annotated[str, reading("algorithms|objects", "What the file's rows are.")] = "algorithms"
    encoding: Annotated[str, reading("NAME", "Such as cp1251 or utf-16.")] = "utf-8-sig"
    header: Annotated[bool | None, reading(None, "Whether the table has a header line.")] = None
    names: Annotated[bool | None, reading(None, "Whether its first column holds names.")] = None
    missing: Annotated[
        str | None, reading("errors|drop", "Count missing cells as errors, or drop their objects.")
    ] = None
    threshold: Annotated[str | None, reading("T", "Read scores of at least T as 1.")] = None
    labels: Annotated[
        str | None, reading("COLUMN", "The true labels; the other columns are predictions.")
    ] = None
    algorithm_column: Annotated[str | None, reading("COLUMN", "Of a long table.")] = None
    object_column: Annotated[str | None, reading("COLUMN", "Of a long table.")] = None
    value_column: Annotated[str | None, reading("COLUMN", "Of a long table.")] = None
    sheet: Annotated[str | None, reading("NAME", "Of an xlsx workbook.")] = None
    variable: Annotated[str | None, reading("NAME", "Of an .npz or .mat file.")] = None
    top: Annotated[int | None, reading("N", "Keep the N best algorithms.")] = None
    max_errors: Annotated[int | None, reading("M", "Keep those with at most M errors.")] = None

    def load(self, source: str) -> AnyFamily:
        how = dataclasses.asdict(self)
        top, max_errors = how.pop("top"), how.pop("max_errors")
        family: AnyFamily
        if not os.path.exists(source) and looks_like_family(source):
            for name, value in how.items():
                if value != getattr(Input, name) and (name, value) != ("values", "errors"):
                    flag = name.replace("_", "-")
                    raise InputError(f"--{flag} says how to read a file, and {source} is a family")
            family = parse(source)
        else:
            family = read_matrix(source, **how)
        if top is None and max_errors is None:
            return family
        return as_matrix(family).best(top, max_errors=max_errors)


@dataclass(frozen=True)
class Question:
    train: Annotated[str | None, asking("N|P%", "The train size. Default: half.")] = None
    digits: Annotated[int, asking("N", "Significant digits.")] = 15
    method: Annotated[str, asking("NAME", "pessimistic, optimistic, randomized or max-gap.")] = (
        "pessimistic"
    )
    eps: Annotated[
        list[str] | None, asking("E", "Report the chance of a gap ≥ E. Repeatable. Default: 0.05.")
    ] = None
    quantile: Annotated[
        list[str] | None, asking("P", "Report the gap's quantile P. Repeatable. Default: 0.95.")
    ] = None

    def blank_report(self, family: AnyFamily, work: int | None) -> Report:
        eps, quantiles = self.eps or "0.05", self.quantile or "0.95"
        return blank_report(family, self.train, self.method, eps, quantiles, self.digits, work)


@dataclass(frozen=True)
class Run:
    work: Annotated[
        int | None, running("N", "Replace the clock, for a repeatable run. 1000 is about a second.")
    ] = None
    memory_limit: Annotated[float, running("GB", "For the engines.")] = DEFAULT_MEMORY_GB
    jobs: Annotated[int | None, running("N", "Workers. Default: all cores.")] = None
    confidence: Annotated[str, running("P", "The coverage of each estimate's interval.")] = "0.99"
    seed: Annotated[int, running("S", "For sampling.")] = 0

    scheduler: Annotated[str | None, running("ADDRESS", "Run on this Dask cluster.")] = None

    @contextmanager
    def means(self) -> Iterator[Means]:
        with connected(self.scheduler, self.jobs) as workers:
            yield Means.of(self.confidence, self.seed, self.memory_limit, *workers)


@dataclass(frozen=True)
class BoundOptions:
    classical: Annotated[
        bool, bounding(None, "Add the bounds on risk under independent draws.", "--classical")
    ] = False
    contributions: Annotated[
        bool, bounding(None, "Show each algorithm's term beside its true part.", "--contributions")
    ] = False
    measure: Annotated[
        str | None,
        bounding(
            "FILE", f"Your π for the entropy bound: lines of name and weight, one for {ERROR_FREE}."
        ),
    ] = None
    eof_max: Annotated[
        str, bounding("bound|exact|X", "What stands for EOF_max in the concentration bound.")
    ] = "bound"
    vc_dimension: Annotated[
        int | None, bounding("V", "Add the concentration bound from this VC dimension alone.")
    ] = None
    alpha: Annotated[
        str | None,
        bounding("A", "With --beta: bound the test error, taking SOURCE as the train set."),
    ] = None
    beta: Annotated[str | None, bounding("B", "The other stability constant.")] = None

    def extras(self, matrix: LossMatrix, encoding: str) -> Extras:
        if (self.alpha is None) != (self.beta is None):
            raise InputError("--alpha and --beta go together")
        measure: dict[str | None, str] | None = None
        if self.measure is not None:
            names = algorithm_positions(matrix)
            weights = read_weights(self.measure, [*names, ERROR_FREE], encoding)
            measure = {name if name in names else None: w for name, w in weights.items()}
        if self.vc_dimension is not None:
            _check_vc_dimension(matrix, self.vc_dimension)
        given = self.eof_max, self.vc_dimension, self.alpha, self.beta, self.contributions
        return Extras(measure, *given, stability=True)


def _check_vc_dimension(matrix: LossMatrix, given: int) -> None:
    """Refuse a dimension that the matrix itself disproves by Sauer's lemma."""
    enough = min(read_integer(given, "the VC dimension", 0), len(matrix).bit_length())
    most = binomial_sum(len(matrix.objects), enough)
    if len(matrix) > most:
        raise InputError(
            f"the VC dimension is more than {given}: that allows at most {most:,} of the "
            f"{len(matrix):,} distinct algorithms"
        )


def spread_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each field of a dataclass argument as an option of its own."""
    groups: dict[str, Any] = {}
    parameters: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        if dataclasses.is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
            parameters += inspect.signature(groups[name]).parameters.values()
        else:
            parameters.append(parameter)

    @functools.wraps(command)
    def gather(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{f.name: given.pop(f.name) for f in dataclasses.fields(group)})
        command(**given)

    keywords = [p.replace(kind=p.KEYWORD_ONLY) for p in parameters]
    gather.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    gather.__annotations__ = {p.name: p.annotation for p in keywords}
    return gather
