"""A progress line on a terminal, for work that turns out to be long."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from combo_bounds.core._budget import listening

_QUIET_SECONDS = 1.5


@contextmanager
def showing_progress() -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    bar = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task("Reading", total=None)

    def show(description: str, done: float | None) -> None:
        task = bar.tasks[0]  # set directly, since update() cannot make a total unknown again
        task.description, task.total = description, None if done is None else 1
        task.completed = min(done or 0, 0.999)

    delay = threading.Timer(_QUIET_SECONDS, bar.start)
    delay.start()
    try:
        with listening(show):
            yield
    finally:
        delay.cancel()
        delay.join()
        if bar.live.is_started:
            bar.stop()
