"""How much choosing the best algorithm on a train set overfits: exactly, or by rigorous bounds."""

import lazy_loader as _lazy_loader

# The public names are in __init__.pyi. Each is imported on first use, so --help needs no NumPy.
__getattr__, __dir__, __all__ = _lazy_loader.attach_stub(__name__, __file__)
