"""The closed forms as SymPy expressions. SymPy is imported when a function is first called."""

from combo_bounds.symbolic._formula import Formula, formula, phi, phi_identity

__all__ = ["Formula", "formula", "phi", "phi_identity"]
