"""Values that were computed without this package."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

import combo_bounds as cb

FIXTURES = Path(__file__).parent.parent / "fixtures"
SMALL = json.loads((FIXTURES / "small.json").read_text(encoding="utf-8"))
LARGE = json.loads((FIXTURES / "large.json").read_text(encoding="utf-8"))


@pytest.fixture(params=SMALL)
def case(request):
    return SMALL[request.param]


@pytest.fixture
def matrix(case):
    return cb.LossMatrix([[int(cell) for cell in row] for row in case["rows"]])


def test_structure(case, matrix):
    graph, verdict = cb.connectivity_graph(matrix), cb.cube_criterion(matrix, case["train_size"])
    assert list(matrix.errors) == case["errors"]
    for key in ("upper_connectivity", "lower_connectivity", "inferiority"):
        assert list(getattr(graph, key)) == case[key]
    assert (verdict.holds, verdict.mass) == (case["cube_criterion"], Fraction(case["mass"]))


@pytest.mark.parametrize("method", ["pessimistic", "optimistic", "randomized", "max-gap"])
def test_overfitting(case, matrix, method):
    result, expected = cb.exact(matrix, case["train_size"], method), case["overfitting"][method]
    assert expected == {
        "eof": str(result.eof),
        "ccv": str(result.ccv),
        "tail": {eps: str(result.tail(eps)) for eps in expected["tail"]},
        "selection": [str(share) for share in result.selection.values()],
    }


def test_bounds_on_expected_overfitting(case, matrix):
    for key in case["eof_bounds"]:
        bound, expected = getattr(cb.bounds, key), case["eof_bounds"][key]
        if expected is None:
            with pytest.raises(cb.AssumptionError, match=key):
                bound(matrix, train_size=case["train_size"])
        else:
            value = bound(matrix, train_size=case["train_size"], digits=20).value
            assert abs(value - Fraction(expected)) <= Fraction(expected) / 10**19, key


@pytest.mark.parametrize("name", [name for name in SMALL if SMALL[name].get("stability")])
def test_stability(name):
    found = cb.bounds.stability_constants([list(map(int, row)) for row in SMALL[name]["rows"]])
    assert {"alpha": str(found.alpha), "beta": str(found.beta)} == SMALL[name]["stability"]


def test_bounds_on_tails(case, matrix):
    assert case["tail_bounds"] == {
        eps: {
            key: str(getattr(cb.bounds, key)(matrix, eps, train_size=case["train_size"]).value)
            for key in ("vc", "uniform_connectivity", "splitting_connectivity")
        }
        for eps in ("0.05", "0.25", "0.5")
    }


def test_the_chain_of_vorontsovs_toolkit():
    chain = cb.families.monotone_chain(objects=200, errors=10, length=50)
    result = cb.exact(chain)
    assert result.eof == Fraction(2691227010341968236926725, 271813928044538791959810932)
    assert round(result.tail("0.05"), 12) == Fraction("0.140795391301")
    assert round(result.ccv, 12) == Fraction("0.059900990099")
    assert round(cb.bounds.vc(chain).value, 11) == Fraction("9.59611443556")
    assert cb.bounds.splitting_connectivity(chain).value == result.tail("0.05")
    assert cb.bounds.pessimistic_erm(chain).value == result.eof


def test_the_long_chain():
    source = "monotone-chain:objects=2000,errors=100,length=500"
    chain, expected = cb.families.parse(source), LARGE[source]
    eof, tail = Fraction(expected["eof"]), Fraction(expected["tail"]["0.01"])
    result = cb.exact(chain, expected["train_size"])
    assert (result.eof, result.tail("0.01")) == (eof, tail)
    assert cb.bounds.pessimistic_erm_sharp(chain, digits=50).value == eof
    assert cb.bounds.splitting_connectivity(chain, "0.01").value == tail
