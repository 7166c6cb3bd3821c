"""Every bound, once. The reports, the command line and the validity tests all read this table."""

from collections.abc import Callable
from dataclasses import dataclass

from combo_bounds.bounds import (
    _concentration,
    _entropy,
    _expected,
    _sokolov,
    _stability_bounds,
    _tails,
)
from combo_bounds.core._errors import AssumptionError
from combo_bounds.core._results import UpperBound
from combo_bounds.core._split import ERM_METHODS, METHODS


@dataclass(frozen=True)
class Entry:
    quantity: str
    """``eof``, ``ccv`` or ``tail``."""
    function: Callable[..., UpperBound]
    methods: tuple[str, ...] = METHODS
    for_other_methods: str | None = None
    terms: Callable[..., _tails.TailTerms] | None = None
    """For a bound on Q_ε that is a sum over algorithms, the function that gives its terms."""

    @property
    def key(self) -> str:
        return self.function.__name__

    def assume_covers(self, method: str) -> None:
        if method not in self.methods:
            pointer = f"; see {self.for_other_methods}" if self.for_other_methods else ""
            raise AssumptionError(f"{self.key} does not cover the method {method}{pointer}")


CATALOGUE = (
    Entry("eof", _expected.finite_class),
    Entry("eof", _expected.hypergeometric),
    Entry("eof", _expected.hypergeometric_sharp),
    Entry("eof", _expected.pessimistic_erm, ERM_METHODS, "hypergeometric_sharp"),
    Entry("eof", _expected.pessimistic_erm_sharp, ERM_METHODS, "hypergeometric_sharp"),
    Entry("eof", _entropy.entropy_uniform),
    Entry("eof", _entropy.entropy),
    Entry("ccv", _tails.splitting_connectivity_ccv, ERM_METHODS),
    Entry("tail", _tails.vc, terms=_tails.vc_terms),
    Entry("tail", _tails.uniform_connectivity, terms=_tails.uniform_connectivity_terms),
    Entry(
        "tail",
        _tails.splitting_connectivity,
        ERM_METHODS,
        "uniform_connectivity",
        _tails.splitting_connectivity_terms,
    ),
    Entry("tail", _sokolov.sokolov, ERM_METHODS, "uniform_connectivity", _sokolov.sokolov_terms),
    Entry("tail", _concentration.concentration),
    Entry("tail", _stability_bounds.stability, ERM_METHODS, "concentration"),
)
