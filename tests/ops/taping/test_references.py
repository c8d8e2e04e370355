"""A NumPy reference on a tape has NumPy's own results, and the derivatives that differences give."""

from pathlib import Path

import numpy as np
import pytest
from scipy import special

from optest.errors import Place
from optest.formats.elements import FORMATS
from optest.ops.expressions import Expression
from optest.ops.model import Op
from optest.ops.packing import _rounded
from optest.ops.taping.references import taped
from optest.ops.traces import Arithmetic, Call
from optest.oracle.rounding import Precision, Storing
from optest.oracle.spread import Spread


def softmax(x, axis=-1):
    powers = np.exp(x - x.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


def written(x):
    out = np.zeros_like(x)
    for row in range(len(x)):
        out[row] = np.tanh(x[row] + out[row - 1])
    out *= x
    return out


def scattered(x):
    out = np.exp(x[0])
    np.add.at(out, [0, 3, 0, 0], x[1] * x[0])
    return out * np.bincount([4, 1, 1, 0, 4], x[0, 0] ** 2)


def through_a_view(x):
    out = x * 3
    out.T[0] = 1
    return np.exp(out)


def interpolated(x):
    whole, fraction = np.divmod(3 * x[0], 1.0)
    first = whole.astype(int)
    return x[1].take(first, mode="wrap") * (1 - fraction) + x[1].take(first + 1, mode="wrap") * fraction


FUNCTIONS = {
    "norm": lambda x: (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True, ddof=1) + 1e-5) * x[0, 0],
    "attention": lambda x: softmax(np.where(np.tri(4, dtype=bool), x @ x.mT / 3, -np.inf)) @ x,
    "softmax along the first axis": lambda x: softmax(x, 0) + np.logaddexp(x, 0.3),
    "functions": lambda x: special.erf(x) * special.expit(x) + np.log1p(np.abs(x) ** 1.5) - np.sin(x) / np.cosh(x),
    "products": lambda x: (
        np.einsum("bij,bkj->ki", x, x * x) @ x[0] + np.outer(x[0, :, 0], x[1, 0]) + x[1] @ x[0, 0] @ x[0]
    ),
    "moves": lambda x: (
        np.concatenate([np.roll(x, 1, 2), np.tril(x)], 1).reshape(2, -1).T[[0, 0, 3]] * x.cumsum(1).sum()
    ),
    "selections": lambda x: (
        np.maximum(x, 0.2).clip(None, 1) * np.take_along_axis(x, x.argsort(-1), -1) * x.std() - np.sort(x)
    ),
    "masks": lambda x: np.exp(x[x > 0]).sum() * np.linalg.norm(x, axis=0) * np.split(x, 2)[1],
    "writes": written,
    "scatters": scattered,
    "logsumexp": lambda x: np.log(np.exp(x - (top := x.max(1, keepdims=True))).sum(1, keepdims=True)) + top,
    "vectors": lambda x: np.cross(x[..., :3], x[..., 2:] ** 2) * np.vdot(x, x) * np.trace(x[0], 1),
    "probabilities": lambda x: special.xlogy(p := special.expit(x), p) + special.logit(p / 2) * np.arccos(p),
    "gamma functions": lambda x: special.gammaln(3 * x) + special.digamma(x * x + 0.5),
    "inverse erf": lambda x: special.erfinv(np.tanh(x)),
    "Bessel functions": lambda x: special.i0(x) * special.i1(x) + special.i0e(x) * special.i1e(x),
    "running logsumexp": lambda x: np.logaddexp.accumulate(3 * x, axis=2) * np.logaddexp.accumulate(x),
    "interpolation": interpolated,
    "solvers": lambda x: np.linalg.solve(a := x[..., :4] + 4 * np.eye(4), x[0]) @ x[1].T * np.linalg.inv(a),
    "a solver of one vector": lambda x: np.linalg.solve(x[..., :4] + 4 * np.eye(4), x[0, :, 4]),
    "det": lambda x: np.linalg.det(x[..., :4]),
    "cholesky": lambda x: np.linalg.cholesky(x @ x.mT + np.eye(4) + np.triu(x[..., :4], 1)),
    "a wider type": lambda x: np.sqrt((x.astype(np.longdouble) ** 2).sum(-1)),
}


def trace_of(function, x, dtype="bfloat16"):
    reference = Expression("function(x)", Place("spec"), Path.cwd(), given={"function": function})
    op = Op("op", "", Path("spec"), Path.cwd(), {}, (dtype,), reference)
    return taped(op, Call({"x": x}, {"x": FORMATS[dtype]}, {}, wrt=("x",)), {"out": function(x)})


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", FUNCTIONS)
def test_both_derivatives_agree_with_differences(name, seed):
    function, rng, step = FUNCTIONS[name], np.random.default_rng(seed), 1e-6
    x, tangent = rng.standard_normal((2, 2, 4, 5))
    upstream = rng.standard_normal(function(x).shape)

    def differentiated(at):
        trace = trace_of(function, at)
        trace.differentiate({"out": upstream}, {"x": tangent})
        return trace

    trace, ahead, behind = (differentiated(x + way * step * tangent) for way in (0, 1, -1))
    slopes = {subject: (ahead.truth[subject] - behind.truth[subject]) / (2 * step) for subject in ("out", "grad_x")}
    assert np.vdot(trace.truth["grad_x"], tangent) == pytest.approx(np.vdot(slopes["out"], upstream), rel=1e-6)
    np.testing.assert_allclose(trace.truth["grad2_out"], slopes["out"], rtol=1e-5, atol=1e-6)
    np.testing.assert_allclose(trace.truth["grad2_x"], slopes["grad_x"], rtol=1e-5, atol=1e-6)
    np.testing.assert_equal(trace.run(Arithmetic()), trace.truth)


COMPLEX = {
    "fft": lambda x: np.fft.fft(x, 7, 1, "ortho") * 1j,
    "a shorter inverse": lambda x: np.fft.ifft(x * x.conj(), 3),
    "solve": lambda x: np.linalg.solve(x[..., :4] + 5 * np.eye(4), x[0] / 3),
    "det": lambda x: np.linalg.det(x[..., :4]),
    "cholesky": lambda x: np.linalg.cholesky(x @ x.conj().mT + np.eye(4)),
}


@pytest.mark.parametrize(
    ("function", "unit"), [*((each, unit) for each in COMPLEX.values() for unit in (0, 1j)), (np.fft.rfft, 0)]
)
def test_complex_derivatives_agree_with_differences(function, unit):
    rng = np.random.default_rng(0)
    x, tangent = rng.standard_normal((2, 2, 4, 5)) + unit * rng.standard_normal((2, 2, 4, 5))
    out = function(x)
    upstream = rng.standard_normal(out.shape) * (np.exp(1j * rng.random(out.shape)) if np.iscomplexobj(out) else 1)

    def truth(at):
        trace = trace_of(function, at, "complex64" if unit else "float32")
        trace.differentiate({"out": upstream}, {"x": tangent})
        return trace.truth

    found, ahead, behind = (truth(x + way * 1e-6 * tangent) for way in (0, 1, -1))
    slopes = {subject: (ahead[subject] - behind[subject]) / 2e-6 for subject in ("out", "grad_x")}
    assert np.iscomplexobj(found["grad_x"]) == bool(unit)
    assert np.vdot(found["grad_x"], tangent).real == pytest.approx(np.vdot(slopes["out"], upstream).real, rel=1e-6)
    np.testing.assert_allclose(found["grad2_out"], slopes["out"], rtol=1e-5, atol=1e-6)
    np.testing.assert_allclose(found["grad2_x"], slopes["grad_x"], rtol=1e-5, atol=1e-6)


def test_a_random_reference_shows_its_longest_sum():
    def function(rng, x):
        return (draws := rng.gamma(x)) / draws.sum(-1, keepdims=True)

    reference = Expression("function(rng, x)", Place("spec"), Path.cwd(), given={"function": function})
    op, x = Op("op", "", Path("spec"), Path.cwd(), {}, ("float32",), reference), np.ones((9, 4))
    trace = taped(op, Call({"x": x}, {"x": FORMATS["float32"]}, {}), {"out": function(np.random.default_rng(0), x)})
    assert trace.longest_sum == 4


@pytest.mark.parametrize("seed", range(60))
def test_any_einsum_is_followed(seed):
    rng = np.random.default_rng(seed)
    lengths = dict(zip("ijkl", rng.integers(1, 4, 4), strict=True))
    subscripts = ["".join(rng.choice([*lengths], rng.integers(0, 4))) for _ in range(rng.integers(1, 4))]
    used = sorted({*"".join(subscripts)})
    out = "->..." + "".join(rng.permutation(used)[: rng.integers(0, len(used) + 1)]) if seed % 3 else ""
    equation = ",".join("..." + each for each in subscripts) + out
    shapes = [(*[(), (2,), (3, 1)][rng.integers(3)], *(lengths[letter] for letter in each)) for each in subscripts]

    def function(x):
        return np.einsum(equation, *(x[at, : np.prod(each, dtype=int)].reshape(each) for at, each in enumerate(shapes)))

    x, tangent = rng.standard_normal((2, 3, 81))
    trace = trace_of(function, x)
    trace.differentiate({"out": np.ones_like(function(x))}, {})
    slope = (function(x + 1e-6 * tangent) - function(x - 1e-6 * tangent)).sum() / 2e-6
    assert np.vdot(trace.truth["grad_x"], tangent) == pytest.approx(slope, rel=1e-6, abs=1e-7), equation


@pytest.mark.parametrize(
    "function",
    [
        lambda x: np.linalg.svdvals(x * 3) * 3,
        lambda x: np.asarray(x) * 3 + 1,
        lambda x: special.xlogy(x * 0, x * 0),
        lambda x: x * 1j * x,
        lambda x: np.abs(np.fft.fft(x)),
        lambda x: np.fft.fft(x).real,
        through_a_view,
    ],
)
def test_what_cannot_be_followed_is_left_opaque(function):
    assert trace_of(function, np.random.default_rng(0).standard_normal((3, 3))) is None


def test_a_tape_that_grows_too_long_is_given_up(monkeypatch):
    monkeypatch.setattr("optest.ops.taping.tape._MOST_BYTES", 2**20)
    assert trace_of(written, np.ones((10, 10))) is not None
    assert trace_of(written, np.ones((200, 10))) is None


SPEC = """
inputs: {x: {shape: [M, K]}, w: {shape: [N, K]}, b: {shape: [N]}}
dims: {M: [3, 40], K: [5, 67], N: [4, 33]}
dtypes: [float32, bfloat16]
reference: reference.block(x, w, b)
grad: [x, w, b]
kernels: {torch: {forward: 'kernels.KERNEL(x, w, b)', accuracy: ACCURACY, double_backward: none}}
"""
FILES = {
    "pyproject.toml": "[tool.optest]",
    "reference.py": """
        import numpy as np
        from scipy.special import erf

        def block(x, w, b):
            h = x @ w.T + b
            h = (h - h.mean(-1, keepdims=True)) / np.sqrt(h.var(-1, keepdims=True) + 1e-5)
            return 0.5 * h * (1 + erf(h / np.sqrt(2)))
    """,
    "kernels.py": """
        import torch.nn.functional as F

        def stock(x, w, b, approximate="none"):
            return F.gelu(F.layer_norm(F.linear(x, w, b), b.shape), approximate=approximate)

        def fused(x, w, b):
            return stock(x.float(), w.float(), b.float()).to(x.dtype)

        def tanh_form(x, w, b):
            return stock(x.float(), w.float(), b.float(), "tanh").to(x.dtype)

        def one_wrong_element(x, w, b):
            scale = w.new_ones(w.shape).float()
            scale[2, 3] = 1.05
            wide = w.float()
            return stock(x.float(), wide.detach() + (wide - wide.detach()) * scale, b.float()).to(x.dtype)
    """,
}


@pytest.mark.parametrize(
    ("kernel", "accuracy", "severities"),
    [
        ("fused", "strict", set()),
        ("stock", "native", set()),
        ("stock", "strict", {"imprecise"}),
        ("tanh_form", "strict", {"wrong", "imprecise"}),
        ("one_wrong_element", "strict", {"wrong"}),
    ],
)
def test_a_spec_with_no_hints_gets_its_budget_from_the_tape(kernel, accuracy, severities, make_suite, run_optest):
    make_suite({**FILES, "specs/block.yaml": SPEC.replace("KERNEL", kernel).replace("ACCURACY", accuracy)})
    run = run_optest("run", "--device", "cpu", "--check", "forward,gradient", "--level", "quick")
    found = {each["severity"] for each in run.results if "severity" in each}
    assert (found >= severities, bool(found), run.code) == (True, bool(severities), int(bool(severities))), run.output
    assert "wrong" not in found - severities, run.output


@pytest.mark.parametrize(("classes", "drifts"), [(2, True), (5000, False)])
def test_a_long_sum_of_a_few_values_may_drift(classes, drifts):
    rng, fmt = np.random.default_rng(0), FORMATS["float32"]
    x = fmt.round(rng.uniform(1, 2, classes))[rng.integers(0, classes, 65539)] * (rng.random(65539) < 0.75)
    spread = Spread(trace_of(np.sum, x, "float32"), Precision(fmt, None, native=False), {"out": fmt})
    spread.sample(16)
    assert abs(np.cumsum(x, dtype=np.float32)[-1] - x.sum()) < 8 * spread.sigma["out"]
    assert (spread.sigma["out"] > 1e-4 * x.sum()) == drifts


def test_the_slope_of_lgamma_may_cancel_near_its_root():
    """As it does in Cephes, which most libraries follow."""
    fmt, x = FORMATS["float32"], np.linspace(1.3, 1.6, 20000, dtype=np.float32)
    trace = trace_of(special.gammaln, x.astype(float), "float32")
    trace.differentiate({"out": np.ones(x.size)}, {})
    spread = Spread(trace, Precision(fmt, None, native=False), {"out": fmt})
    spread.sample(64)
    moved, total = x, np.zeros_like(x)
    for _ in range(9):
        moved, total = moved + 1, total - 1 / moved
    slope = np.log(moved) - 0.5 / moved - (1 / 12 - 1 / (120 * moved**2) + 1 / (252 * moved**4)) / moved**2 + total
    assert (abs(slope - trace.truth["grad_x"]) < 8 * spread.sigma["grad_x"]).all()
    assert spread.sigma["grad_x"].max() < 3e-7


def test_an_overflow_is_no_part_of_a_tapes_own_result():
    trace = trace_of(lambda x: x / x.sum(), np.full(4, 4e4), "float16")
    assert trace.run(Storing(trace))["out"].tolist() == [0.25] * 4


def test_a_cast_on_a_tape_rounds_as_numpy_does():
    """Just past a tie, where ml_dtypes 0.5 goes through float32 and so gives the even neighbour."""
    x = np.array([2.2578125 + 1e-7, 1.0])
    assert trace_of(lambda x: (x * 1.0).astype(FORMATS["bfloat16"].dtype).astype(float) * 3, x) is not None


def test_codes_are_rounded_once_on_a_tape_too():
    trace = trace_of(lambda x: _rounded(x * 1.0, "float8_e4m3fn", "codes"), np.array([1.1875 - 1e-12]))
    assert trace.truth["out"] == 1.125


@pytest.mark.parametrize(
    ("forward", "accuracy", "code"),
    [
        ("x.float().logsumexp(0).to(x.dtype)", "strict", 0),
        ("x.logsumexp(0)", "strict", 1),
        ("x.logsumexp(0)", "native", 0),
    ],
)
def test_weights_from_a_rounded_logsumexp_are_not_strict(forward, accuracy, code, make_suite, run_optest):
    spec = f"""
        extends: logsumexp
        dtypes: [bfloat16]
        cases: [{{x: {{values: [300, 300]}}}}]
        kernels: {{torch: {{forward: '{forward}', accuracy: {accuracy}, where: 'x.shape == (2,)'}}}}
    """
    make_suite({"pyproject.toml": "[tool.optest]", "specs/own.yaml": spec})
    run = run_optest("run", "--device", "cpu", "--check", "gradient")
    assert (run.code, "grad_x" in run.output) == (code, bool(code)), run.output


@pytest.mark.filterwarnings("error")
def test_counting_the_terms_beside_an_infinity_prints_no_warning():
    x = np.zeros((130, 130))
    x[0, 0] = np.inf
    with np.errstate(all="ignore"):
        trace = trace_of(lambda x: x @ x, x)
    assert trace.longest_sum == 130
