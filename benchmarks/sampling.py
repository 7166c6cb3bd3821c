"""The time that `sample` takes for a split on one core, beside plain NumPy."""

import argparse
import os
from pathlib import Path

from harness import call, markdown_table, measure, publish, read_options, rounded

BLAS_THREADS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
CHUNK = 1_000


def matrix_of(source):
    import numpy as np

    import combo_bounds as cb

    if isinstance(source, str):
        return cb.read_matrix(source)
    return cb.LossMatrix(np.random.default_rng(0).random(source) < 0.3)


def sampler(source, splits):
    import combo_bounds as cb

    matrix = matrix_of(source)
    cb.sample([[0, 1], [1, 0]], splits=10).tail()  # load the compiled kernels and SciPy

    def run():
        result = cb.sample(matrix, splits=splits, jobs=1)
        return result.eof, result.tail()

    return run


def plain_numpy(source, splits):
    """Pessimistic ERM on half splits."""
    import numpy as np

    rows = matrix_of(source).array
    rows = rows[np.argsort(-rows.sum(axis=1, dtype=int), kind="stable")].astype(np.float32)
    errors, objects, random = rows.sum(axis=1), rows.shape[1], np.random.default_rng(0)
    train = objects // 2
    masks = np.tile((np.arange(objects) < train).astype(np.float32), (CHUNK, 1))

    def gaps():
        on_train = random.permuted(masks, axis=1) @ rows.T
        winners = on_train.argmin(axis=1)
        least = on_train[np.arange(CHUNK), winners]
        return (errors[winners] - least) / (objects - train) - least / train

    def run():
        drawn = np.concatenate([gaps() for _ in range(splits // CHUNK)])
        return drawn.mean(), (drawn >= 0.05).mean()

    return run


def row(label, source, splits, target, options):
    splits //= 10 if options.quick else 1
    counts = {sampler: splits, plain_numpy: max(CHUNK, splits // 10)}
    ours, theirs = (
        measure(call(f"{label}, {case.__name__}", case, source, n), options.repeats).seconds / n
        for case, n in counts.items()
    )
    times = (f"{rounded(1e6 * seconds)} µs" for seconds in (ours, theirs))
    return [label, f"{splits:,}", *times, f"{rounded(theirs / ours)}×", f"{target}×"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", nargs="?", type=Path, help="where swebench_verified.csv is")
    options = read_options(parser)
    os.environ.update(dict.fromkeys(BLAS_THREADS, "1"))  # for the processes that measure
    cases = [
        ("Random 1,000 × 200", [1_000, 200], 1_000_000, 3),
        ("Random 10,000 × 1,000", [10_000, 1_000], 100_000, 3),
    ]
    if options.directory:
        path = options.directory / "swebench_verified.csv"
        if not path.is_file():
            parser.error(f"{path} does not exist")
        cases.insert(0, ("swebench_verified", os.fspath(path), 2_000_000, 10))
    header = ["Input", "Splits", "Time a split", "Baseline's", "Ratio", "Target"]
    table = markdown_table(header, [row(*case, options) for case in cases])
    publish("sampling", table, options.repeats, options.write)


if __name__ == "__main__":
    main()
