"""The command line, run in this process through its real entry point."""

import io
import json
import os
import sys
from dataclasses import dataclass
from unittest.mock import patch

from combo_bounds.cli._main import main


@dataclass(frozen=True)
class Outcome:
    status: int
    stdout: str
    stderr: str


def run(*arguments, stdin=""):
    """``combo-bounds arguments…``. An error that would show a traceback is raised instead."""
    given = stdin.encode() if isinstance(stdin, str) else stdin
    streams = {
        name: io.TextIOWrapper(io.BytesIO(content), encoding="utf-8")
        for name, content in (("stdin", given), ("stdout", b""), ("stderr", b""))
    }
    status = 0
    with (
        patch.multiple(sys, argv=["combo-bounds", *map(str, arguments)], **streams),
        patch.dict(os.environ, COLUMNS="110"),
        patch.object(sys, "excepthook", sys.excepthook),  # Typer installs its own
    ):
        try:
            main()
        except SystemExit as stop:
            status = stop.code or 0
    return Outcome(status, _written(streams["stdout"]), _written(streams["stderr"]))


def output(*arguments, stdin=""):
    """What a command prints. It must succeed, with nothing on standard error."""
    outcome = run(*arguments, stdin=stdin)
    assert (outcome.status, outcome.stderr) == (0, ""), f"{arguments}: {outcome}"
    return outcome.stdout


def document(*arguments, stdin=""):
    """What a command prints with ``--json``, which must be one document of strict JSON."""
    return json.loads(output(*arguments, "--json", stdin=stdin), parse_constant=_refuse_constant)


def refusal(status, *arguments, stdin=""):
    """The message of a command that must exit with ``status`` and print only that one line."""
    outcome = run(*arguments, stdin=stdin)
    assert (outcome.status, outcome.stdout) == (status, ""), f"{arguments}: {outcome}"
    (message,) = outcome.stderr.splitlines()
    assert message.startswith("combo-bounds: "), message
    return message


def _written(stream):
    stream.flush()
    return stream.buffer.getvalue().decode()


def _refuse_constant(name):
    raise AssertionError(f"{name} is not JSON")
