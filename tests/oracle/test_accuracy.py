import numpy as np
import pytest

from optest.formats.elements import FORMATS
from optest.oracle.accuracy import relative_error


@pytest.mark.parametrize(("sizes", "worst"), [([4.0, 4.0], 1e-7), ([0.0, 0.0], 4e-7)])
def test_an_error_is_relative_unless_every_result_is_zero(sizes, worst):
    assert relative_error(np.array([0, 4e-7]), np.array(sizes), FORMATS["float32"]).worst == pytest.approx(worst)


def test_an_expanded_tensor_gives_no_error_to_lock(numpy_suite, run_optest):
    numpy_suite(
        {"specs/op.yaml": "inputs: {x: {shape: [M, N]}}\ndtypes: [f32]\nreference: x / 3\nkernels: {numpy: x / 3}"}
    )
    run = run_optest("run", "--check", "layout")
    assert any("normal-expanded" in each["case"] for each in run.results)
    measured = [each["case"] for each in run.results if "layout_error" in each]
    assert measured and not [case for case in measured if "expanded" in case]
