"""Inputs on which floats, fixed-width integers or careless defaults give wrong answers."""

import json
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction
from itertools import permutations
from math import comb

import brute_force
import numpy as np
import pytest

import combo_bounds as cb
from combo_bounds.core._precision import new_context, phi, to_fraction, to_real


def single(objects, errors):
    return cb.LossMatrix([np.arange(objects) < errors])


def command(*arguments):
    run = [sys.executable, "-m", "combo_bounds", *map(str, arguments)]
    return subprocess.run(run, capture_output=True, encoding="utf-8", check=True).stdout


@pytest.mark.parametrize("eps", [0.07, "0.07", np.float64(0.07)])
def test_eps_is_not_a_binary_float(eps):
    chain = cb.families.monotone_chain(objects=200, errors=10, length=50)
    assert float(cb.exact(chain).tail(eps)) == pytest.approx(0.05043227694630528, rel=1e-14)
    one = single(200, 15)
    expected = Fraction(7708903859, 147404299278)
    assert cb.exact(one).tail(eps) == cb.bounds.vc(one, eps).value == expected


def test_a_tenth_is_one_tenth():
    one = single(20, 11)
    assert cb.exact(one).tail(0.1) == cb.bounds.vc(one, 0.1).value == Fraction(1, 2)


def test_a_tiny_tail_is_not_lost_beside_one():
    one, eps = single(10_000, 1_000), Fraction(1_000 - 107, 10_000 - 215) - Fraction(107, 215)
    for tail in (cb.exact(one, 215).tail(eps), cb.bounds.vc(one, eps, train_size=215).value):
        assert float((1 - tail) * 10**52) == pytest.approx(5.39080590820075, rel=1e-14)


@pytest.mark.parametrize("train", [1, 2, 3])
@pytest.mark.parametrize(
    "rows",
    [
        [[0, 0, 0, 0]],
        [[1, 1, 1, 1]],
        [[0, 0, 0, 0], [1, 1, 1, 1]],
        [[0, 0, 0, 0], *np.eye(4, dtype=int).tolist()],
        [[bits >> x & 1 for x in range(4)] for bits in range(16)],
    ],
    ids=["m=0", "m=L", "q=L", "u=L", "u+q=L"],
)
def test_degenerate_counts(rows, train):
    law = brute_force.Law(rows, train)
    table = brute_force.weights(rows, train, brute_force.upper_and_inferiority)
    assert cb.cube_criterion(rows, train).mass == sum(table.values())
    assert cb.bounds.splitting_connectivity(rows, -1, train_size=train).value == sum(table.values())
    assert cb.exact(rows, train).eof == law.eof
    assert law.eof <= cb.bounds.pessimistic_erm_sharp(rows, train_size=train).value <= 1


@pytest.mark.parametrize("objects", [66, 67, 68, 1029, 1030, 1031])
def test_binomials_outgrow_machine_numbers(objects):
    one, expected = (
        single(objects, objects - objects // 2),
        Fraction(1, comb(objects, objects // 2)),
    )
    assert cb.exact(one).tail(1) == cb.bounds.vc(one, 1).value == expected


def test_train_errors_do_not_wrap_at_256():
    """The second row has 256 more train errors on nearly every split, and never wins."""
    rows = (np.arange(300) < np.array([[10], [267]])).astype(np.uint8)
    assert cb.LossMatrix(rows).errors == (10, 267)
    assert cb.connectivity_graph(rows).inferiority == (0, 257)
    assert cb.exact(rows, 299, engine="enumeration").selection["a1"] == 0
    assert cb.sample(rows, 299, splits=200).selection["a1"].value == 0


def test_fractions_of_more_than_4300_digits_print():
    limit, one = sys.get_int_max_str_digits(), single(15_000, 7_500)
    denominator = str(Decimal(comb(15_000, 7_500)))
    assert len(denominator) > 4_300
    for value in (cb.exact(one).tail(1), cb.bounds.vc(one, 1).value):
        assert str(value) == f"1/{denominator}"
        assert denominator in repr(value)
    assert sys.get_int_max_str_digits() == limit
    arguments = "exact", "monotone-chain:objects=15000,errors=7500,length=0", "--eps", 1
    document = json.loads(command(*arguments, "--json"))
    assert document["overfitting"]["tail"]["1"]["fraction"] == f"1/{denominator}"
    assert 0 < len(command(*arguments)) < len(denominator)


def test_phi_does_not_cancel():
    context = new_context(15)
    assert 1.4e-17 < phi(context, 100, 100, to_real(context, Fraction(7, 8))) < 1.6e-17


@pytest.mark.parametrize(
    ("train", "m", "z"), [(100, 150, 1 - Fraction(1, 2**40)), (2000, 3000, Fraction(127, 128))]
)
def test_phi_where_mpmath_fails_to_converge(train, m, z):
    from flint import fmpq

    total = term = fmpq(1)
    for j in range(m // 2):
        term *= fmpq(1 - m + 2 * j, 2) * fmpq(2 * j - m, 2) / fmpq(1 - 2 * train + 2 * j, 2)
        term *= fmpq(z.numerator, z.denominator) / (j + 1)
        total += term
    context = new_context(30)
    value = to_fraction(phi(context, m, train, to_real(context, z)))
    assert abs(value / Fraction(int(total.p), int(total.q)) - 1) < Fraction(1, 10**40)


def test_fractions_reach_mpmath_at_full_precision():
    third = to_fraction(to_real(new_context(50), Fraction(1, 3)))
    assert abs(third - Fraction(1, 3)) < Fraction(1, 10**60)


def test_ties_go_by_the_method_and_not_by_row():
    rows = [[1, 0, 0, 0, 0, 0], [1, 1, 1, 0, 0, 0], [0, 1, 0, 1, 0, 0]]
    methods = ("optimistic", "randomized", "pessimistic")
    expected = [brute_force.Law(rows, 3, method).eof for method in methods]
    assert expected[0] < expected[1] < expected[2]
    for order in permutations(rows):
        assert [cb.exact(order, 3, method).eof for method in methods] == expected


def test_the_report_opens_with_the_reading_and_the_best_algorithm(tmp_path):
    path = tmp_path / "results.csv"
    path.write_text("model,p,q,r,s\nsolver,1,1,1,0\nguesser,1,0,0,0\n")
    for values, best, other in (("errors", "guesser", "solver"), ("correct", "solver", "guesser")):
        text = command("graph", path, "--values", values)
        opening = text.partition(best)[0]
        assert best in text
        assert other not in opening
        assert values.removesuffix("s") in opening


def test_a_file_without_a_header_keeps_its_first_row(tmp_path):
    path = tmp_path / "results.csv"
    path.write_text("1.0,0.0,0.0\n0.0,1.0,1.0\n")
    assert cb.read_matrix(path).array.tolist() == [[1, 0, 0], [0, 1, 1]]
