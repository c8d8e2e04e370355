import random

import pytest

from optest.cases.fitting import contradicts, fit
from optest.cases.geometry import resolve
from optest.cases.model import Factors
from optest.ops.specs.suites import library


@pytest.mark.parametrize("op", ["matmul", "conv2d", "group_norm", "pixel_shuffle", "addmm", "gather_nd", "maxout"])
def test_the_shapes_of_any_case_fit_its_spec(op):
    spec, rng, tried = library().load(op), random.Random(op), 0
    for _ in range(40):
        dims = {name: rng.choice(dim.lengths or range(max(dim.least, 1), 9)) for name, dim in spec.dims.items()}
        picks = {name: rng.randrange(4) for name in (*spec.attrs, *(f"{each}.shape" for each in spec.inputs))}
        if case := resolve(spec, Factors(batch=(3, 2)[: rng.randrange(3)], dims=dims, picks=picks), spec.attrs):
            tried += 1
            assert not fit(spec, case.shapes, case.attrs, {}).misfits, case.name
    assert tried > 20


def test_dims_are_solved_through_expressions():
    spec = library().load("conv2d")
    attrs = {name: attr.listed[0] for name, attr in spec.attrs.items()} | {"groups": 2}
    dims = fit(spec, {"x": (5, 6, 9, 8), "weight": (8, 3, 3, 2)}, attrs, {}).dims
    assert dims == {"B": 5, "C": 3, "F": 4, "H": 7, "W": 7, "KH": 3, "KW": 2}


@pytest.mark.parametrize(
    ("op", "shapes", "wrong_rank", "contradictory"),
    [
        ("bmm", {"x": (2, 3, 4), "y": (2, 5, 6)}, (), True),
        ("add", {"x": (2, 3), "y": (4,)}, (), True),
        ("bmm", {"x": (3, 4), "y": (2, 4, 6)}, ("x",), False),
        ("det", {"x": (3, 4)}, (), False),
    ],
)
def test_misfits(op, shapes, wrong_rank, contradictory):
    spec = library().load(op)
    found = fit(spec, shapes, {}, {})
    assert found.misfits and found.wrong_rank == wrong_rank
    assert contradicts(spec, found, shapes, {}) == contradictory
