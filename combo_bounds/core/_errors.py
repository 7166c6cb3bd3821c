"""Every error that the package raises on purpose."""


class ComboBoundsError(Exception):
    """The root of the package's errors."""


class InputError(ComboBoundsError, ValueError):
    """A matrix, file or argument is wrong. The command line exits with status 2."""


class LimitError(ComboBoundsError):
    """The work is beyond a limit of size, time or memory. The command line exits with status 3."""


class AssumptionError(ComboBoundsError):
    """A theorem's assumption fails, so that its bound would prove nothing."""


class NotComputedError(ComboBoundsError):
    """A result was asked for a quantity that was left out of ``quantities=``."""
