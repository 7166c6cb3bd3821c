"""Running the pieces of work on a Dask cluster."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from combo_bounds.core._errors import InputError, LimitError

_CONNECTION_SECONDS = 10


@contextmanager
def connected(
    address: str | None, jobs: int | None
) -> Iterator[tuple[int | None, Executor | None]]:
    """The number of workers and their executor: the cluster's, if there is an address."""
    if address is None:
        yield jobs, None
        return
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError(
            '--scheduler needs Dask; install the extra: pip install ".[dask]"'
        ) from None
    try:
        client = Client(address, timeout=_CONNECTION_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        threads = sum(client.nthreads().values())
        if not threads:
            raise InputError(f"the Dask scheduler at {address} has no workers")
        try:
            yield threads if jobs is None else jobs, client.get_executor(pure=False)
        except ModuleNotFoundError as error:
            raise InputError(
                f"the workers at {address} lack {error.name}; install it there"
            ) from None
        except KilledWorker:
            raise LimitError(
                "a piece of work kept killing its worker; lower --memory-limit"
            ) from None
