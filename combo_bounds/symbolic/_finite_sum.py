"""A sum that is only ever added up term by term."""

from collections.abc import Sequence
from typing import Any

from sympy import Add, Integer, Sum


class FiniteSum(Sum):  # type: ignore[misc]
    """A ``Sum`` whose ``doit`` works from the outside in, and leaves symbolic limits alone.

    SymPy's own starts from the inside and looks for a closed form, which can be wrong where the
    series ends early.
    """

    def doit(self, **hints: Any) -> Any:
        return _expand(self, {})

    def _eval_evalf(self, prec: int) -> Any:
        total = self.doit()
        return None if total.has(FiniteSum) else total._eval_evalf(prec)


def _expand(expression: Any, indices: dict[Any, Any]) -> Any:
    if isinstance(expression, FiniteSum):
        return _add(expression.function, expression.limits, indices)
    if expression.has(FiniteSum):
        return expression.func(*(_expand(part, indices) for part in expression.args))
    return expression.xreplace(indices)


def _add(term: Any, limits: Sequence[Any], indices: dict[Any, Any]) -> Any:
    if not limits:
        return _expand(term, indices)
    index, first, last = limits[-1].xreplace(indices)
    if not (first.is_Integer and last.is_Integer):
        return FiniteSum(term, *limits).xreplace(indices)
    values = map(Integer, range(first, last + 1))
    return Add(*(_add(term, limits[:-1], indices | {index: value}) for value in values))
