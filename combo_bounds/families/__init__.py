"""Model families. Each is lazy: it builds its matrix only on demand, and may refuse to."""

from combo_bounds.families._catalogue import parse
from combo_bounds.families._monotone import (
    box_lattice,
    monotone_chain,
    monotone_lattice,
    unimodal_chain,
)

__all__ = ["box_lattice", "monotone_chain", "monotone_lattice", "parse", "unimodal_chain"]
