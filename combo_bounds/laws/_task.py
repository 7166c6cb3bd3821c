"""What the planner and the exact engines say to each other."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from combo_bounds.core._budget import duration_text
from combo_bounds.core._errors import LimitError
from combo_bounds.core._matrix import LossMatrix
from combo_bounds.core._split import Split
from combo_bounds.core._workers import Workers
from combo_bounds.laws._contest import Contest, make_contest
from combo_bounds.laws._law import ExactLaw

KERNEL_START_SECONDS = 0.5
"""What it costs to import numba and load a cached kernel."""


@dataclass(frozen=True)
class Task:
    matrix: LossMatrix
    split: Split
    method: str
    whole: bool
    """Whether the whole law is wanted, or only its means and the selection shares."""
    workers: Workers
    memory: float
    """The limit, in bytes."""

    @cached_property
    def contest(self) -> Contest:
        return make_contest(self.matrix, self.split, self.method)


@dataclass(frozen=True)
class Plan:
    """An engine's offer: modelled seconds of one core, bytes, and the way to carry it out."""

    seconds: float
    memory: float
    run: Callable[[], ExactLaw]
    parallel: bool = True

    @classmethod
    def hopeless(cls, seconds: float) -> "Plan":
        """A rough cost, for work so far out of reach that it was not planned in detail."""

        def refuse() -> ExactLaw:
            raise LimitError(f"it would take about {duration_text(seconds)}")

        return cls(seconds, 0, refuse)


class NoPlan(Exception):
    """An engine cannot do this task, for the reason given."""
