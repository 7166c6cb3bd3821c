"""Reading, the graph, the bounds and `analyze`, at a usual size and at ten times it."""

import atexit
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import harness

SHAPES = [
    (10_000, 200),
    (100_000, 200),
    (12, 10_000),
    (12, 100_000),
    (1_000, 10_000),
    (10_000, 10_000),
]
QUICK_SHAPES = [(100, 20), (1_000, 20)]

WRITE = """
import sys, numpy as np, combo_bounds as cb
cells = np.random.default_rng(0).random((int(sys.argv[2]), int(sys.argv[3])), np.float32) < 0.3
cb.write_matrix(cells, sys.argv[1])
np.save(sys.argv[1] + ".npy", cells)
"""


def splitting(path):
    import csv

    def run():
        with open(path, newline="") as file:
            return sum(map(len, csv.reader(file)))

    return run


def reading(path):
    import combo_bounds as cb

    return lambda: cb.read_matrix(path)


def _loaded(path):
    import combo_bounds as cb

    return cb, cb.read_matrix(f"{path}.npy")


def graph(path):
    cb, matrix = _loaded(path)
    return lambda: cb.cube_criterion(matrix)


def bounds(path):
    cb, matrix = _loaded(path)
    cb.connectivity_graph(matrix)
    return lambda: (
        cb.bounds.pessimistic_erm_sharp(matrix),
        cb.bounds.splitting_connectivity(matrix),
    )


def analysis(path):
    cb, matrix = _loaded(path)
    return lambda: str(cb.analyze(matrix))


def rows(shapes, repeats):
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder)
    for algorithms, objects in shapes:
        path, label = str(folder / f"{algorithms}x{objects}.csv"), f"{algorithms:,} × {objects:,}"
        subprocess.run(
            [sys.executable, "-c", WRITE, path, str(algorithms), str(objects)], check=True
        )
        baseline, *stages = (
            harness.measure(harness.call(f"{label}: {case.__name__}", case, path), repeats)
            for case in (splitting, reading, graph, bounds)
        )
        whole = harness.measure(harness.call(f"{label}: analyze", analysis, path))
        yield [
            label,
            f"{baseline.seconds:.2g} s",
            *(
                f"{m.seconds:.2g} s ({m.seconds / baseline.seconds:.1f}), {m.megabytes:,.0f} MB"
                for m in stages
            ),
            f"{whole.seconds:.1f} s, {whole.megabytes:,.0f} MB",
        ]


if __name__ == "__main__":
    options = harness.read_options()
    header = ["Algorithms × objects", "Baseline", "Reading", "Graph", "Bounds", "`analyze`"]
    measured = rows(QUICK_SHAPES if options.quick else SHAPES, options.repeats)
    harness.publish(
        "limits", harness.markdown_table(header, measured), options.repeats, options.write
    )
