"""The course's experiments show what its pages say. The lessons themselves are doctests."""

import importlib.util
import re
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import pytest
from PIL import Image

import combo_bounds as cb

COURSE = Path(__file__).parents[1] / "docs" / "course"


@pytest.fixture(scope="module")
def redraw():
    spec = importlib.util.spec_from_file_location("course_redraw", COURSE / "redraw.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def ends(q):
    return (q.low, q.high) if isinstance(q, cb.Estimate) else (q, q)


def test_only_both_properties_keep_a_random_family_low(redraw):
    values = redraw.random_values(quick=True)
    for errors, ceiling in (10, 0.2), (50, 0.35):
        kinds = values[errors]
        alone = cb.exact(cb.families.single(200, errors)).tail("0.05")
        assert {points[1] for points in kinds.values()} == {alone}
        largest = {name: ends(points[200]) for name, points in kinds.items()}
        assert largest.pop("both")[1] < ceiling
        assert min(low for low, _ in largest.values()) > 2 * ceiling
        assert largest["neither"][0] > 0.99


def test_estimates_are_drawn_hollow_and_exact_values_filled(redraw):
    estimate = cb.sample(cb.families.single(20, 5), splits=100).tail("0.05")
    kinds = {name: {1: Fraction(1, 2), 10: estimate} for name in redraw.KINDS.values()}
    ax = redraw.draw_random({10: kinds, 50: kinds}).axes[0]
    points = [line for line in ax.lines if line.get_marker() == "o"]
    hollow = {(p.get_xdata()[0], p.get_markerfacecolor() == "white") for p in points}
    assert hollow == {(1, False), (10, True)}
    bar = ax.collections[0].get_segments()[0]
    assert bar.tolist() == [[10, float(estimate.low)], [10, float(estimate.high)]]


def test_the_chain_levels_off_after_five_to_eight_algorithms(redraw):
    values = redraw.chain_values()
    assert len(values) == 3
    for q in values.values():
        assert q[1] < 0.7 * q[20] < 0.9 * q[20] < q[5] < 0.99 * q[20] < q[8] < q[20]


def test_overfitting_and_the_bounds_excess_grow_with_dimension(redraw):
    tails, bounds = redraw.lattice_values(quick=True)
    truth = [points[Fraction(1, 10)] for points in tails.values()]
    excess = [bound - q for bound, q in zip(bounds.values(), truth, strict=True)]
    assert (round(float(truth[0]), 3), excess[0]) == (0.105, 0)
    assert all(a < b for series in (truth, excess) for a, b in pairwise(series))


def test_the_command_draws_every_picture_that_the_pages_show(redraw, tmp_path):
    redraw.main(["--quick", "--output", str(tmp_path)])
    pages = " ".join(page.read_text("utf-8") for page in COURSE.glob("*.md"))
    shown = set(re.findall(r"\(\.\./images/(.*?)\)", pages))
    assert len(shown) == 9
    assert {path.name for path in tmp_path.iterdir()} == shown
    for name in shown:
        with Image.open(tmp_path / name) as image:
            assert len(image.getcolors()) > 20, f"{name} is blank"


def test_quick_mode_does_not_replace_the_full_pictures(redraw, capsys):
    with pytest.raises(SystemExit):
        redraw.main(["--quick"])
    assert "needs --output" in capsys.readouterr().err
