"""Small loss matrices of every shape, as lists of lists. Nothing here imports the package."""

from hypothesis import strategies as st


def rows_of(family, objects):
    """Sets of errors, written as rows."""
    return [[int(x in errors) for x in range(objects)] for errors in family]


def _subsets(objects, most=None):
    if most is not None:
        return st.frozensets(st.integers(0, objects - 1), max_size=most)
    return st.integers(0, 2**objects - 1).map(
        lambda bits: frozenset(x for x in range(objects) if bits >> x & 1)
    )


@st.composite
def _scattered(draw, size, objects, most):
    return rows_of([draw(_subsets(objects, most)) for _ in range(size)], objects)


@st.composite
def _repeated(draw, size, objects, most):
    """A smaller matrix whose rows and columns are drawn with replacement."""
    base = draw(_scattered(size, objects, most))
    columns = [draw(st.integers(0, objects // 2)) for _ in range(objects)]
    picked = [draw(st.sampled_from(base)) for _ in range(size)]
    rows = [[row[x] for x in columns] for row in picked]
    return [row for row in rows if most is None or sum(row) <= most] or base


@st.composite
def _connected(draw, size, objects, most):
    """Each row is an earlier one with one cell flipped."""
    family = [draw(_subsets(objects, most))]
    for _ in range(size - 1):
        flipped = draw(st.sampled_from(family)) ^ {draw(st.integers(0, objects - 1))}
        if most is None or len(flipped) <= most:
            family.append(flipped)
    return rows_of(draw(st.permutations(family)), objects)


@st.composite
def _antimatroid(draw, size, objects, most):
    """Grown one error at a time and closed under unions, so that the cube criterion holds."""
    usable = draw(st.permutations(range(objects)))[:most]
    family = [frozenset(usable[: draw(st.integers(0, len(usable) // 2))])]
    for _ in range(size):
        parent = draw(st.sampled_from(family))
        if free := [x for x in usable if x not in parent]:
            child = parent | {draw(st.sampled_from(free))}
            closed = list(dict.fromkeys([*family, *(child | a for a in family)]))
            family = closed if len(closed) <= size else family
    return rows_of(draw(st.permutations(family)), objects)


_SHAPES = (_scattered, _connected, _antimatroid, _repeated)


def _sizes(least, most):
    """Uniform, and largest first: ``st.integers`` would spend most examples on tiny matrices."""
    return st.sampled_from(range(most, least - 1, -1))


@st.composite
def matrices(draw, max_rows=8, max_objects=8, min_objects=2):
    """Scattered, connected, union-closed, or with repeated rows and columns."""
    size, objects = draw(_sizes(1, max_rows)), draw(_sizes(min_objects, max_objects))
    return draw(draw(st.sampled_from(_SHAPES))(size, objects, None))


@st.composite
def antimatroids(draw, max_rows=12, max_objects=8):
    """Families for which the cube criterion holds."""
    return draw(_antimatroid(draw(_sizes(1, max_rows)), draw(_sizes(2, max_objects)), None))


@st.composite
def balanced_matrices(draw, max_rows=8, max_objects=8):
    """An even number of objects, and no row that errs on more than half of them."""
    size, half = draw(_sizes(1, max_rows)), draw(_sizes(1, max_objects // 2))
    return draw(draw(st.sampled_from(_SHAPES))(size, 2 * half, half))


@st.composite
def problems(draw, max_rows=8, max_objects=8, min_objects=2):
    """(rows, train_size), for any train size from 1 to L − 1."""
    rows = draw(matrices(max_rows, max_objects, min_objects))
    objects = len(rows[0])
    return rows, draw(st.just(objects // 2) | st.integers(1, objects - 1))
