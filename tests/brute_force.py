"""The definitions, written out literally. Nothing here imports the package."""

from collections import defaultdict
from fractions import Fraction
from itertools import combinations
from math import comb

METHODS = ("pessimistic", "optimistic", "randomized", "max-gap")


def error_sets(rows):
    """The distinct rows in input order, each as the set of objects on which it errs."""
    return list(dict.fromkeys(frozenset(x for x, cell in enumerate(r) if cell) for r in rows))


def splits(objects, train_size):
    return map(frozenset, combinations(range(objects), train_size))


def gap(errors, train, objects):
    return Fraction(len(errors - train), objects - len(train)) - Fraction(
        len(errors & train), len(train)
    )


def chosen(family, train, objects, method):
    """The positions among which the method chooses uniformly. min and max keep the first."""
    positions = range(len(family))
    on_train = [len(a & train) for a in family]
    on_test = [len(a - train) for a in family]
    if method == "pessimistic":
        return [min(positions, key=lambda a: (on_train[a], -on_test[a]))]
    if method == "optimistic":
        return [min(positions, key=lambda a: (on_train[a], on_test[a]))]
    if method == "max-gap":
        return [max(positions, key=lambda a: (gap(family[a], train, objects), on_test[a]))]
    return [a for a in positions if on_train[a] == min(on_train)]


class Law:
    """The probability of each (algorithm, gap, test error rate) over the given train sets."""

    def __init__(self, rows, train_size=None, method="pessimistic", trains=None):
        self.family, objects = error_sets(rows), len(rows[0])
        trains = list(splits(objects, train_size) if trains is None else trains)
        self.outcomes = defaultdict(Fraction)
        for train in trains:
            winners = chosen(self.family, train, objects, method)
            for a in winners:
                rate = Fraction(len(self.family[a] - train), objects - len(train))
                outcome = a, gap(self.family[a], train, objects), rate
                self.outcomes[outcome] += Fraction(1, len(winners) * len(trains))
        self.eof = sum(p * delta for (_, delta, _), p in self.outcomes.items())
        self.ccv = sum(p * rate for (_, _, rate), p in self.outcomes.items())
        self.gaps = sorted({delta for _, delta, _ in self.outcomes})
        self.selection = self.tail_shares(-1)

    def tail_shares(self, eps):
        shares = [Fraction(0)] * len(self.family)
        for (a, delta, _), p in self.outcomes.items():
            if delta >= Fraction(eps):
                shares[a] += p
        return shares

    def tail(self, eps):
        return sum(self.tail_shares(eps))

    def quantile(self, level):
        def at_most(v):
            return sum(p for (_, delta, _), p in self.outcomes.items() if delta <= v)

        return next(v for v in self.gaps if at_most(v) >= Fraction(level))


def edges(family):
    return [
        (i, j, min(b - a))
        for i, a in enumerate(family)
        for j, b in enumerate(family)
        if a < b and len(b - a) == 1
    ]


def generating_set(family, a):
    return {x for b in family if a < b and len(b - a) == 1 for x in b - a}


def forbidding_set(family, a):
    return {x for b in family if b < a for x in a - b}


def lower_connectivity(family, a):
    return sum(b < a and len(a - b) == 1 for b in family)


def cube_criterion(family):
    sources = [a for a in family if lower_connectivity(family, a) == 0]
    sinks = [a for a in family if not generating_set(family, a)]
    cubes = all(
        a | set(corner) in family
        for a in family
        for labels in [generating_set(family, a)]
        for size in range(len(labels) + 1)
        for corner in combinations(labels, size)
    )
    return len(sources) == 1 and len(sinks) == 1 and cubes


def selection_is_by_the_two_sets(family, objects, train_size):
    """Whether [μX = a] = [X_a in train][X′_a in test] on every split."""
    sets = [(generating_set(family, a), forbidding_set(family, a)) for a in family]
    return all(
        chosen(family, train, objects, "pessimistic")
        == [a for a, (needed, barred) in enumerate(sets) if needed <= train and not barred & train]
        for train in splits(objects, train_size)
    )


def binomial(n, r):
    return comb(n, r) if 0 <= r <= n else 0


def weights(rows, train_size, sets):
    """{(m, δ): Σ w(a, s)}, where ``sets(family, a)`` gives the sizes u and q that w uses."""
    family, objects = error_sets(rows), len(rows[0])
    table = defaultdict(Fraction)
    for a in family:
        m, (u, q) = len(a), sets(family, a)
        for s in range(m + 1):
            if count := binomial(m - q, s) * binomial(objects - u - m, train_size - u - s):
                delta = Fraction(m - s, objects - train_size) - Fraction(s, train_size)
                table[m, delta] += Fraction(count, comb(objects, train_size))
    return table


def no_sets(family, a):
    return 0, 0


def upper_and_lower(family, a):
    return len(generating_set(family, a)), lower_connectivity(family, a)


def upper_and_inferiority(family, a):
    return len(generating_set(family, a)), len(forbidding_set(family, a))
