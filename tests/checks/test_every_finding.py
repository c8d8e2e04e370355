"""One fault must not hide another, or a known issue for the first would excuse both."""

from dataclasses import replace

import numpy as np
import pytest

from optest.backends.calls import Abort, Outcome, Tensor
from optest.cases.jobs import Job, every_option
from optest.cases.parsing import case_named
from optest.cases.space import space_of
from optest.checks.judging import judge
from optest.formats.elements import FORMATS
from optest.oracle.expectations import Expectation
from optest.run.trials import request_of

PAIR = {"inputs": "{x: {shape: any}, y: {shape: any}}", "reference": "x * y", "grad": "[x, y]"}
TWO_OUTPUTS = {"outputs": "{a: {}, b: {}}", "reference": "(2 * x, 3 * x)"}
SCAN = {"reference": "np.cumsum(x, -1) if x.ndim else x", "grad": "[x]"}


def tensor(values, dtype="float32", device="cpu"):
    return Tensor(dtype, FORMATS[dtype].encode(np.asarray(values)), device)


class Call:
    def __init__(self, spec, name, dtype):
        kernel = every_option(spec)
        case = case_named(space_of(spec, kernel, dtype), name)
        self.expectation = Expectation(Job(spec, kernel, dtype, "cpu", (case,), (), (), 0, 60), case)
        self.request = request_of(self.expectation)
        self.x, self.y = (self.expectation.inputs.get(each) for each in "xy")
        self.out = self.expectation.sample.outputs.get("out")
        buffers = self.request.buffers()
        self.given = {name: FORMATS[each.dtype].decode(each.view()) for name, each in buffers.items()}

    def verdict(self, out=None, **parts):
        outputs = parts.pop("outputs", None) or {"out": out or tensor(self.out, self.request.dtype)}
        with np.errstate(all="ignore"):
            return judge(self.expectation, self.request, Outcome(outputs, **parts))

    def found(self, out=None, **parts):
        return {f"{each.kind} {each.subject}".strip() for each in self.verdict(out, **parts).findings}


@pytest.fixture
def call(make_spec):
    def make(name="3x5-normal", dtype="float32", **keys):
        return Call(make_spec(**{"dtypes": f"[{dtype}]", "reference": "3 * x"} | keys), name, dtype)

    return make


@pytest.mark.parametrize(
    ("due", "got"),
    [
        ("float16", "float32"),
        ("float32", "float64"),
        ("float32", "float16"),
        ("float64", "float32"),
        ("float16", "bfloat16"),
        ("bfloat16", "float16"),
        ("float32", "complex64"),
        ("complex128", "complex64"),
        ("int32", "int64"),
        ("int64", "int32"),
        ("int32", "float32"),
    ],
)
def test_a_wrong_dtype_still_has_its_values_judged(call, due, got):
    made = call(dtype=due)
    assert made.found(tensor(made.out, got)) == {"dtype out"}
    assert made.found(tensor(np.full((3, 5), 7), got)) == {"dtype out", "inaccurate out"}


def test_a_wider_dtype_does_not_loosen_the_budget(call):
    made = call()
    assert made.found(tensor(made.out * (1 + 1e-4), "float64")) == {"dtype out", "inaccurate out"}


def test_no_cast_makes_a_wrong_value_right(call):
    whole, mask, real = call(dtype="int32"), call(reference="x > 0"), call()
    assert "inaccurate out" in whole.found(tensor(whole.out + np.copysign(0.25, whole.out)))
    assert "inaccurate out" in whole.found(tensor(whole.out != 0, "bool"))
    assert mask.found(tensor(mask.out, "uint8")) == {"dtype out"}
    assert "inaccurate out" in mask.found(tensor(7 * mask.out, "uint8"))
    assert real.found(tensor(real.out + 1j, "complex64")) == {"dtype out", "non_finite out"}


def test_a_dtype_that_cannot_be_read_is_a_finding_of_its_own(call):
    assert call().found(Tensor("complex32", np.zeros((3, 5)), "cpu")) == {"dtype out", "malformed"}


def test_every_fault_of_form_is_found(call):
    found = call().found(tensor(np.full(15, 7), "float64", "cuda"))
    assert found == {"dtype out", "shape out", "device out", "inaccurate out"}


@pytest.mark.parametrize("reshape", [np.ravel, np.transpose, lambda out: out[None], lambda out: np.stack([out, out])])
def test_a_wrong_shape_still_has_its_values_judged(call, reshape):
    made = call()
    out = reshape(made.out).copy()
    assert made.found(tensor(out)) == {"shape out"}
    out.flat[-1] += 1
    assert made.found(tensor(out)) == {"shape out", "inaccurate out"}


def test_a_shape_that_broadcasts_is_judged_and_another_is_not(call):
    made = call(reference="0 * x + 2")
    assert made.found(tensor(2.0)) == made.found(tensor(np.ones((2, 2)))) == {"shape out"}
    assert made.found(tensor(7.0)) == {"shape out", "inaccurate out"}


def test_one_bad_output_does_not_hide_another(call):
    made = call(**TWO_OUTPUTS)
    wrong = tensor(made.x)
    assert made.found(outputs={"a": tensor(np.ones(2)), "b": wrong}) == {"shape a", "inaccurate b"}
    assert made.found(outputs={"b": wrong}) == {"malformed", "inaccurate b"}
    assert made.found(outputs={"a": Tensor("NoneType", np.zeros(()), ""), "b": wrong}) == {"malformed", "inaccurate b"}


def test_an_invalid_call_that_returns_still_has_its_memory_judged(call):
    made = call()
    made.expectation = replace(made.expectation, case=replace(made.expectation.case, raises=True))
    memory = made.request.inputs["x"].memory.copy()
    memory[0] = 1
    assert made.found(tensor(made.x), memory={"x": memory}) == {"not_raised", "out_of_bounds x"}


@pytest.mark.parametrize(("spoilt", "kind"), [(np.nan, "non_finite out"), (1e3, "inaccurate out")])
def test_a_wrong_element_does_not_hide_a_bias_in_the_others(call, spoilt, kind):
    made = call("4099-normal", "float16", reference="x / 3")
    gap = FORMATS["float16"].ulp(made.out)
    rounded, truncated = made.out.copy(), np.trunc(made.out / gap) * gap
    rounded[0] = truncated[0] = spoilt
    assert made.found(tensor(rounded, "float16")) == {kind}
    assert made.found(tensor(truncated, "float16")) == {kind, "bias out"}
    assert made.found(tensor(truncated)) == {kind, "bias out", "dtype out"}
    assert made.verdict(tensor(rounded, "float16")).drifts  # for the pooled case


@pytest.mark.parametrize(
    ("first", "kind"),
    [
        (lambda right: None, "no_gradient grad_x"),
        (lambda right: tensor(np.ones(2)), "shape grad_x"),
        (lambda right: tensor(right, "float16"), "dtype grad_x"),
        (lambda right: Tensor("str", np.zeros(()), ""), "malformed"),
    ],
)
def test_one_bad_gradient_does_not_hide_another(call, first, kind):
    made = call("3x5-normal-grad", **PAIR)
    x, y = first(made.given["grad_out"] * made.y), made.given["grad_out"] * made.x
    assert made.found(gradients={"x": x, "y": tensor(y)}) == {kind}
    assert made.found(gradients={"x": x, "y": tensor(2 * y)}) == {kind, "inaccurate grad_y"}


def test_every_missing_gradient_of_an_empty_tensor_is_found(call):
    made = call("0-normal-grad", **PAIR)
    assert made.found(gradients={"x": None, "y": None}) == {"no_gradient grad_x", "no_gradient grad_y"}
    assert made.found(gradients={"x": None, "y": tensor(np.ones(2))}) == {"no_gradient grad_x", "shape grad_y"}


def test_a_gradient_of_the_wrong_form_still_has_its_values_judged(call):
    made = call("3x5-normal-grad", grad="[x]")
    found = made.found(gradients={"x": tensor(np.full(15, 7), "float64")})
    assert found == {"dtype grad_x", "shape grad_x", "inaccurate grad_x"}


@pytest.mark.parametrize(
    "spoil", [lambda out: tensor(out, "float64"), lambda out: tensor(out.ravel()), lambda out: tensor(-out)]
)
def test_a_forward_fault_does_not_hide_the_backwards(call, spoil):
    made = call("3x5-normal-grad", grad="[x]", branch="3 * x")
    right = 3 * made.given["grad_out"]
    forward = made.found(spoil(made.out), gradients={"x": tensor(right)})
    assert len(forward) == 1
    assert made.found(spoil(made.out), gradients={"x": tensor(-right)}) == {*forward, "inaccurate grad_x"}
    assert made.found(spoil(made.out), abort=Abort("raised", "no", "backward")) == {*forward, "raised"}


def test_a_missing_gradient_does_not_hide_a_second_derivative(call):
    made = call("3x5-normal-grad2", **PAIR | {"reference": "x + y * y"})
    upstream, tangent = made.given["grad_out"], made.given["tangent_y"]
    first = {"x": None, "y": tensor(2 * made.y * upstream)}
    second = {"x": None, "y": tensor(2 * upstream * tangent), "out": tensor(2 * made.y * tangent)}
    assert made.found(gradients=first, second=second) == {"no_gradient grad_x"}
    wrong = second | {"y": tensor(upstream)}
    assert made.found(gradients=first, second=wrong) == {"no_gradient grad_x", "inaccurate grad2_y"}
    wrong["out"] = tensor(np.ones(2))
    assert made.found(gradients=first, second=wrong) == {"no_gradient grad_x", "inaccurate grad2_y", "shape grad2_out"}


def scanned(name, call):
    made = call(name, **SCAN)
    return made, np.cumsum(made.given["grad_out"][..., ::-1], -1)[..., ::-1].copy()


def test_a_nan_in_a_sampled_gradient_does_not_hide_an_error_beside_it(call):
    made, gradient = scanned("3x5-normal-grad", call)
    gradient[0, 0] = np.nan
    assert made.found(gradients={"x": tensor(gradient)}) == {"non_finite grad_x"}
    gradient[1, 1] += 1
    assert made.found(gradients={"x": tensor(gradient)}) == {"non_finite grad_x", "inaccurate grad_x"}


def test_a_small_error_in_a_sampled_column_does_not_hide_a_large_one_elsewhere(call):
    made, gradient = scanned("3x129-normal-grad", call)

    def worst():
        return max(each.excess for each in made.verdict(gradients={"x": tensor(gradient)}).findings)

    gradient[0, 0] += 1e-3
    small = worst()
    gradient[2, 20] += 1
    assert worst() > 2 * small


def test_an_error_that_differences_see_does_not_hide_one_that_only_the_formula_does(call):
    keys = {"reference": "np.tanh(x)", "grad": "[x]", "reference_grad": "grad_out / np.cosh(x) ** 2"}
    made = call("7x19-x8-grad", "float64", **keys)
    gradient = made.given["grad_out"] / np.cosh(made.x) ** 2
    gradient.flat[np.abs(made.x).argmin()] = np.nan
    assert made.found(gradients={"x": tensor(gradient, "float64")}) == {"non_finite grad_x"}
    gradient.flat[np.abs(made.x).argmax()] *= 2
    assert made.found(gradients={"x": tensor(gradient, "float64")}) == {"non_finite grad_x", "inaccurate grad_x"}


def test_a_failed_double_backward_does_not_hide_the_form_of_a_gradient(call):
    made = call("3x5-normal-grad2", grad="[x]")
    abort = Abort("raised", "no", "double_backward")
    parts = {"gradients": {"x": tensor(3 * made.given["grad_out"], "float64")}, "abort": abort}
    assert made.found(**parts) == {"raised", "dtype grad_x"}
    (raised, _) = made.verdict(**parts | {"abort": replace(abort, origin="at a.py:1")}).findings
    assert (raised.facts["text"], raised.facts["origin"]) == ("no", "at a.py:1")


def test_a_wrong_element_does_not_hide_gradients_that_do_not_add_up_at_ties(call):
    made = call("7x19-ties-grad", **PAIR | {"reference": "np.maximum(x, y)"})
    upstream, tied = made.given["grad_out"], made.x == made.y
    x, y = upstream * (made.x >= made.y), upstream * (made.y > made.x)
    x.flat[np.argmin(tied)] = np.nan
    assert made.found(gradients={"x": tensor(x), "y": tensor(y)}) == {"non_finite grad_x"}
    both = {"x": tensor(x), "y": tensor(y + upstream * tied)}
    assert made.found(gradients=both) == {"non_finite grad_x", "inaccurate grad_x+grad_y"}


def test_a_wrong_dtype_does_not_hide_draws_that_ignore_the_seed(numpy_suite, run_optest):
    kernels = {"seeded": "np.random.random(x.shape)", "unseeded": "np.random.default_rng().random(x.shape)"}
    lines = "".join(f"  {name}: {{backend: numpy, forward: '1.0 * ({each} < x)'}}\n" for name, each in kernels.items())
    numpy_suite({"specs/op.yaml": f"extends: bernoulli\nkernels:\n{lines}"})
    results = run_optest("run", "--dtype", "float32", "--where", "values == 'reseeded'").results
    found = {result["kernel"]: [each["kind"] for each in result["findings"]] for result in results}
    assert found == {"seeded": ["dtype"], "unseeded": ["dtype", "distribution"]}


def test_a_quantisers_reference_runs_once_for_its_codes_and_their_words(call):
    counted = "calls = []\ndef fp4(x):\n    calls.append(1)\n    return x, abs(x[:, :1]) * 0 + 1"
    quantiser = call(
        "1x32-normal",
        inputs="{x: {shape: [M, 32]}}",
        outputs="{q: {format: mxfp4}}",
        reference="reference.counted.fp4(x)",
        files={"reference/counted.py": counted},
    )
    again = replace(quantiser.expectation)
    calls = again.job.op.reference.namespace(["x", "dtype"])["reference"].counted.calls
    calls.clear()
    words, codes = again.sample.outputs["q_codes"], again.unpacked.sample.outputs["q_codes"]
    assert (len(calls), words.shape, codes.shape) == (1, (1, 16), (1, 32))
    assert np.array_equal(words, again.sample.at({})["q_codes"])
