"""The classical quantities by their literal definitions. Rows are sequences of zeros and ones."""

from collections import Counter
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, product
from math import factorial, prod


def restricted(rows, objects):
    return {tuple(row[x] for x in objects) for row in rows}


def growth(rows, n):
    samples = combinations_with_replacement(range(len(rows[0])), n)
    return max(len(restricted(rows, sample)) for sample in samples)


def vc_dimension(rows):
    objects = range(len(rows[0]))
    subsets = (s for size in range(len(objects) + 1) for s in combinations(objects, size))
    return max(len(s) for s in subsets if len(restricted(rows, s)) == 2 ** len(s))


def covering_number(rows, eps_squared):
    rows, n = set(map(tuple, rows)), len(rows[0])
    most = int(eps_squared * n)
    balls = {
        frozenset(row for row in rows if sum(map(int.__ne__, row, centre)) <= most)
        for centre in product((0, 1), repeat=n)
    }
    unions, count = {frozenset()}, 0
    while frozenset(rows) not in unions:
        unions, count = {union | ball for union in unions for ball in balls}, count + 1
    return count


def rademacher(rows):
    rows = list(rows)
    n = len(rows[0])
    total = sum(
        max(abs(sum(map(int.__mul__, signs, row))) for row in rows)
        for signs in product((1, -1), repeat=n)
    )
    return Fraction(total, n * 2**n)


def samples(objects, n):
    """Every sample of n draws with replacement, up to order, with its probability."""
    for sample in combinations_with_replacement(range(objects), n):
        orders = factorial(n) // prod(map(factorial, Counter(sample).values()))
        yield sample, Fraction(orders, objects**n)


def expected_rademacher(rows, n):
    return sum(p * rademacher(restricted(rows, sample)) for sample, p in samples(len(rows[0]), n))


def risk(row):
    return Fraction(sum(row), len(row))


def risks(rows, n):
    """For every sample: its probability, and each row's risk and empirical risk."""
    return [
        (p, [(risk(row), risk([row[x] for x in sample])) for row in rows])
        for sample, p in samples(len(rows[0]), n)
    ]
