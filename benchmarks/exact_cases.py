"""The inputs, the timed call and the baseline that exact.py and reach.py share."""

import math

from harness import call, measure

REFUSED, STOPPED = "refused", "stopped"


def matrix_of(kind, *parameters):
    import numpy as np

    import combo_bounds as cb

    if kind == "file":
        path, top = parameters
        return cb.read_matrix(path).best(top)
    if kind == "family":
        return cb.families.parse(*parameters).matrix()
    (objects,), random = parameters, np.random.default_rng(0)
    if kind == "dense":
        return cb.LossMatrix(random.random((100, objects)) < 0.3)
    if kind == "correlated":
        return cb.LossMatrix((random.random(objects) < 0.25) ^ (random.random((4, objects)) < 0.08))
    assert kind == "thresholds", kind
    labels = (np.arange(objects) >= objects // 2) ^ (random.random(objects) < 0.2)
    rows = (np.arange(objects) >= np.arange(objects + 1)[:, None]) != labels
    return cb.LossMatrix(random.permutation(random.permutation(rows), axis=1))


def solve(source, method, quantities, time_limit):
    """Prints the engine that answered, or how the work was given up."""
    import combo_bounds as cb

    matrix = matrix_of(*source)
    for engine in ("enumeration", "blocks", "sweep"):  # load the compiled kernels
        cb.exact([[0, 1, 1, 0], [1, 0, 0, 0], [0, 0, 1, 1]], method=method, engine=engine)

    def run():
        try:
            result = cb.exact(matrix, method=method, quantities=quantities, time_limit=time_limit)
        except cb.LimitError as error:
            print(STOPPED if "was stopped" in str(error) else REFUSED)
            return None
        print(result.engine)
        return [
            (result.tail("0.05"), result.quantile("0.95"))
            if name == "tail"
            else getattr(result, name)
            for name in result.quantities
        ]

    return run


def plain_enumeration(source, splits):
    """Pessimistic ERM on the first half splits. Prints L, and how many splits there were."""
    from itertools import combinations, islice

    import numpy as np

    rows = matrix_of(*source).array
    rows = rows[np.argsort(-rows.sum(axis=1, dtype=int), kind="stable")].astype(np.float32)
    algorithms, objects = rows.shape
    print(objects, min(splits, math.comb(objects, objects // 2)))

    def run():
        trains = islice(combinations(range(objects), objects // 2), splits)
        counts = np.zeros((algorithms, objects + 1), np.int64)
        while chunk := list(islice(trains, 10_000)):
            masks = np.zeros((len(chunk), objects), np.float32)
            np.put_along_axis(masks, np.array(chunk), 1, axis=1)
            errors = masks @ rows.T
            winners = errors.argmin(axis=1)
            np.add.at(counts, (winners, errors[np.arange(len(chunk)), winners].astype(int)), 1)
        return counts

    return run


def baseline(label, source, splits, repeats=1):
    """The input's number of objects, and the baseline's seconds for one split."""
    part = measure(call(f"{label}, baseline", plain_enumeration, source, splits), repeats)
    objects, done = map(int, part.remark.split())
    return objects, part.seconds / done


def half_splits(objects):
    return math.comb(objects, objects // 2)
