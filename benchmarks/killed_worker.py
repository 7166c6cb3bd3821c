"""A Dask cluster on loopback loses a worker midway, and still gives the local result."""

import logging
import os
import signal
import sys
from concurrent.futures import Executor

from harness import markdown_table, publish, read_options


class Killing(Executor):
    """Passes pieces on to the cluster, and kills one of its workers after so many of them."""

    def __init__(self, client, after):
        self.inner, self.after, self.pieces = client.get_executor(pure=False), after, 0
        self.victim = min(client.run(os.getpid).values())

    def submit(self, function, /, *arguments):
        future = self.inner.submit(function, *arguments)
        self.pieces += 1
        if self.pieces == self.after:
            os.kill(self.victim, signal.SIGKILL)
        return future


def cases(quick):
    import numpy as np

    import combo_bounds as cb

    def correlated(algorithms, objects):
        random = np.random.default_rng(0)
        common = random.random(objects) < 0.25
        return cb.LossMatrix(common ^ (random.random((algorithms, objects)) < 0.15))

    splits, objects, work = (10**6, 28, 400) if quick else (5 * 10**6, 30, 2_000)
    yield (
        f"`sample`, 40 × 500, {splits:,} splits",
        cb.sample,
        correlated(40, 500),
        {"splits": splits},
    )
    enumeration = {"engine": "enumeration", "work": 10**6}
    yield (
        f"`exact` by enumeration, 100 × {objects}",
        cb.exact,
        correlated(100, objects),
        enumeration,
    )
    yield f"`certify`, 20 × 200, work {work:,}", cb.certify, correlated(20, 200), {"work": work}


def numbers(result):
    return result.work, result.eof, result.ccv, result.tail(), dict(result.selection)


def row(client, label, compute, matrix, options):
    print(f"Running: {label}", file=sys.stderr)
    client.wait_for_workers(2, timeout=60)
    local, counting = compute(matrix, **options), Killing(client, after=None)
    undisturbed = compute(matrix, executor=counting, jobs=2, **options)
    killing = Killing(client, after=(counting.pieces + 1) // 2)
    disturbed = compute(matrix, executor=killing, jobs=2, **options)
    if killing.victim in client.run(os.getpid, on_error="ignore").values():
        sys.exit(f"{label}: no worker was killed")
    if not numbers(local) == numbers(undisturbed) == numbers(disturbed):
        sys.exit(f"{label}: the cluster's result differs from the local one")
    return [label, str(killing.pieces), str(killing.after), "identical"]


def main():
    from distributed import Client, LocalCluster

    options = read_options()
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        silence_logs=logging.CRITICAL,
    )
    with cluster, Client(cluster, set_as_default=False) as client:
        rows = [row(client, *case) for case in cases(options.quick)]
    header = ["Case", "Pieces", "Killed at piece", "Beside a local run"]
    publish("killed_worker", markdown_table(header, rows), 1, options.write)


if __name__ == "__main__":
    main()
