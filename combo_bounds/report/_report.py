"""The assembled analysis."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

from combo_bounds.core._matrix import LossMatrix
from combo_bounds.core._results import Unavailable, UpperBound
from combo_bounds.laws._result import Overfitting
from combo_bounds.structure._criterion import Criterion
from combo_bounds.structure._graph import ConnectivityGraph

BoundColumn: TypeAlias = Mapping[str, UpperBound | Unavailable]


@dataclass(frozen=True)
class Settings:
    """The questions that a report answers."""

    train_size: int | None
    method: str
    eps: tuple[Fraction, ...]
    quantiles: tuple[Fraction, ...]
    digits: int
    work: int | None


@dataclass(frozen=True)
class Bounds:
    """Every bound by its key, and the values that they are compared with."""

    eof: BoundColumn
    tail: Mapping[Fraction, BoundColumn]
    compared_with: Overfitting[Any] | Unavailable


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """What ``analyze`` found. A section is None if it was not asked for."""

    matrix: LossMatrix
    settings: Settings
    graph: ConnectivityGraph | Unavailable | None = None
    criterion: Criterion | Unavailable | None = None
    overfitting: Overfitting[Any] | Unavailable | None = None
    bounds: Bounds | None = None

    @property
    def _question(self) -> tuple[LossMatrix, int | None, str]:
        return self.matrix, self.settings.train_size, self.settings.method

    def to_dict(self) -> dict[str, Any]:
        """The document that ``--json`` prints."""
        from combo_bounds.report._json import report_document

        return report_document(self)

    def to_json(self) -> str:
        """``to_dict`` as strict JSON."""
        from combo_bounds.report._json import dumps

        return dumps(self.to_dict())

    def __repr__(self) -> str:
        from combo_bounds.report._narrative import report_blocks
        from combo_bounds.report._text import render_text

        return render_text(report_blocks(self))
