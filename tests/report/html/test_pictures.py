import json
from dataclasses import replace

import numpy as np
import pytest

from optest.cases.geometry import resolve
from optest.cases.jobs import Job, every_option
from optest.cases.model import Factors
from optest.errors import Place
from optest.formats.elements import FORMATS
from optest.oracle.expectations import Expectation
from optest.oracle.values import findings_of
from optest.oracle.verdict import Elements, Finding, Verdict
from optest.report.pictures import PICTURE, pictures
from optest.report.stored import require
from optest.run.results import Result


class Failure:
    def __init__(self, spec, shape, values="normal"):
        case = resolve(spec, Factors(batch=shape, values=values), spec.attrs)
        job = Job(spec, every_option(spec), "float32", "cpu", (case,), (), (), 0, 60)
        self.result, expectation = Result(job, case, "failed", Verdict(), ()), Expectation(job, case)
        self.x, self.expected = expectation.inputs["x"], expectation.sample.outputs["out"]

    def of(self, *findings):
        return pictures(replace(self.result, findings=findings)).get("picture")

    def picture(self, excess, got=None):
        excess, got = np.asarray(excess), np.asarray(self.expected if got is None else got)
        return self.of(*findings_of("out", excess > 1, excess, got, self.expected, FORMATS["float32"]))


def test_the_map_grades_each_element_of_every_kind_of_finding(make_spec):
    failure = Failure(make_spec(), (2, 3))
    excess = np.array([[0, 0.9, 2], [999, 1e30, np.inf]])
    assert failure.picture(excess, np.where(np.isinf(excess), np.nan, 1))["map"] == ["..0", "26x"]


def test_one_wrong_element_shows_in_a_large_tensor(make_spec):
    excess = np.zeros((4, 25, 1031))
    excess[-1, -1, -1] = 50
    assert Failure(make_spec(), excess.shape).picture(excess)["map"] == ["." * 48] * 11 + ["." * 47 + "1"]


def test_the_plot_shows_the_magnitude_at_which_errors_begin(make_spec):
    failure = Failure(make_spec(), (4000,), "x300")
    (plot,) = failure.picture(np.where(np.abs(failure.x) > 89, 7.0, 0.25))["plots"]
    assert plot["against"] == "|x|"
    assert 88 < max(size for size, _ in plot["right"]) <= 89 <= min(size for size, _ in plot["wrong"]) < 90
    assert [{error for _, error in plot[kind]} for kind in ("right", "wrong")] == [{0.25}, {7.0}]


def test_a_reduction_is_plotted_against_the_largest_term_of_each_result(make_spec):
    failure = Failure(make_spec(attrs="{axis: {axis_of: x}}", reference="np.sum(x, axis)"), (2, 2))
    (plot,) = failure.picture([0.0, 3.0])["plots"]
    assert plot["wrong"] == [[pytest.approx(np.abs(failure.x).max(failure.result.case.attrs["axis"])[1], 0.01), 3.0]]


def test_where_no_input_lines_up_the_plot_is_against_the_expected_value(make_spec):
    failure = Failure(make_spec(reference="np.tile(x.ravel(), 2)"), (2,))
    assert failure.picture([0.0, 0.0, 0.0, 3.0])["plots"][0]["against"] == "|expected out|"


def test_a_sampled_gradient_claims_nothing_about_its_other_elements(make_spec):
    failure = Failure(make_spec(), (2, 2))
    excess, expected = np.array([[0, 0], [300, 0]]), np.array([[np.nan, np.nan], [2, np.nan]])
    elements = Elements(excess > 1, excess, np.ones((2, 2)), expected)
    picture = failure.of(Finding("inaccurate", "grad_x", 300.0, {"line": "column"}, elements))
    assert picture["map"] == ["  ", "2 "]
    assert picture["plots"] == [
        {"against": "|x|", "right": [], "wrong": [[pytest.approx(abs(failure.x[1, 0]), 0.01), 300.0]]}
    ]


def test_there_is_no_picture_and_no_error_where_none_can_be_made(make_spec):
    failure = Failure(make_spec(), (2, 2))
    assert failure.of(Finding("raised", facts={"text": "no"})) is None
    assert failure.of(Finding("inaccurate", "grad_x", 3.0, {"line": "random", "got": 1.0, "expected": 2.0})) is None
    assert failure.of(Finding("inaccurate", "grad_x", 3.0, {}, Elements(*[np.ones(0)] * 4))) is None


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("values", ["normal", "zeros", "ladder", "scattered"])
def test_any_errors_give_a_small_picture_that_can_be_read_back(make_spec, values):
    spec, rng = make_spec(), np.random.default_rng(0)
    for rank in [0, 1, 2, 3] * 6:
        failure = Failure(spec, tuple(rng.choice([1, 3, 13, 50], rank).tolist()), values)
        excess = np.array(rng.choice([0, 1e-300, 0.5, 1.01, 1e9, 1.79e308, np.inf], failure.x.shape))
        excess.flat[-1] = 2
        picture = failure.picture(excess)
        require(picture, PICTURE, Place("picture"), "picture")
        assert len(json.dumps(picture, allow_nan=False)) < 2000
        assert picture["map"][-1][-1] != "."
