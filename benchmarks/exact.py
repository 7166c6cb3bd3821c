"""The exact engines against their targets, and against plain enumeration."""

import argparse
from decimal import Decimal
from pathlib import Path

from exact_cases import REFUSED, STOPPED, baseline, half_splits, solve
from harness import call, markdown_table, measure, publish, read_options, rounded

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
METHODS = ("pessimistic", "optimistic", "max-gap")
LONG_SECONDS = 3
TIME_LIMIT = 600
YEAR = 31_557_600
ASKED = {"everything": None, "EOF": ["eof"], "EOF and tail": ["eof", "tail"]}


def cases(quick, leaderboard):
    """(label, source, what is asked, target)."""

    def fixture(name, label):
        top = 10 if quick else None
        label = f"`{name}`, {f'best {top}' if quick else label}"
        return label, ["file", str(FIXTURES / name), top]

    thresholds = fixture("thresholds_200.csv", "201 × 200")
    yield *fixture("lattice_200.csv", "792 × 200"), "everything", "5 s"
    yield *thresholds, "EOF", "5 s"
    yield *thresholds, "everything", "60 s"
    objects = 40 if quick else 400
    yield f"Noisy thresholds, {objects + 1} × {objects}", ["thresholds", objects], "EOF", "120 s"
    sizes = (100, 5, 20) if quick else (1000, 50, 200)
    chain = "unimodal-chain:objects={},errors={},length={}".format(*sizes)
    yield f"`{chain}`", ["family", chain], "everything", "10 s"
    yield f"`{chain}`", ["family", chain], "EOF and tail", "none"
    if leaderboard:
        for top, target in [(3, "2 s")] if quick else [(3, "2 s"), (4, "30 s")]:
            source = ["file", str(leaderboard), top]
            yield f"SWE-bench Verified, best {top}", source, "everything", target
    yield *fixture("dense_100x30.csv", "100 × 30"), "everything", "ratio 100"
    objects = 20 if quick else 36
    yield f"Dense random, 100 × {objects}", ["dense", objects], "everything", "90 s"


def measure_unless_long(job, repeats):
    first = measure(job)
    return first if repeats == 1 or first.seconds > LONG_SECONDS else measure(job, repeats)


def outcome_text(run):
    if run.remark in (REFUSED, STOPPED):
        return f"{run.remark} after {rounded(run.seconds)} s"
    return f"{rounded(run.seconds)} s, {run.remark}"


def large_text(number):
    return rounded(float(number)) if number < 10**6 else f"{number:.0e}"


def row(label, source, asked, target, options):
    jobs = (
        call(f"{label}, {asked}, {method}", solve, source, method, ASKED[asked], TIME_LIMIT)
        for method in METHODS
    )
    runs = [measure_unless_long(job, options.repeats) for job in jobs]
    objects, per_split = baseline(label, source, 2_000 if options.quick else 100_000)
    plain = half_splits(objects) * Decimal(per_split)  # a float could overflow
    answered = runs[0].remark not in (REFUSED, STOPPED)
    return [
        label,
        asked,
        target,
        *map(outcome_text, runs),
        f"{max(run.megabytes for run in runs):,.0f} MB",
        f"{large_text(plain)} s" if plain < YEAR else f"{large_text(plain / YEAR)} years",
        large_text(plain / Decimal(runs[0].seconds)) if answered else "",
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "leaderboard", nargs="?", type=Path, help="SWE-bench Verified as a CSV of errors"
    )
    options = read_options(parser)
    if options.leaderboard and not options.leaderboard.is_file():
        parser.error(f"{options.leaderboard} is not a file")
    header = ["Input", "Asked", "Target", *(f"`{m}`" for m in METHODS), "Memory", "Baseline"]
    rows = [row(*case, options) for case in cases(options.quick, options.leaderboard)]
    runs = str(options.repeats)
    if options.repeats > 1:
        runs += f", or 1 for a baseline or a case that takes over {LONG_SECONDS} s"
    publish("exact", markdown_table([*header, "Ratio"], rows), runs, options.write)


if __name__ == "__main__":
    main()
