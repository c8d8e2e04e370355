import re
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from optest.errors import OptestError
from optest.ops.imports import LIBRARY
from optest.ops.specs.loader import KEYS

SPEC = """\
inputs:
  x: {shape: [M, K]}              # Zoë's
  w: {shape: [K, N], range: [-1, 1]}
attrs:
  scale: [1.0, 0.125]
dtypes: [float32, float16]
reference: np.matmul(x, w) * scale
tolerance:
  float16: {rtol: 1e-2, atol: 1e-2, reason: partial sums are kept in float16}
cases:
  - {M: 3, K: 4099, N: 5}
grad: [x, w]
kernels:
  torch: torch.matmul(x, w) * scale
"""


def x(text):
    return {"inputs": f"\n  x: {text}"}


def meaning(spec):
    return re.sub(r"line=\d+", "", repr(replace(spec, lines={})))


@pytest.mark.parametrize(
    "saved",
    [
        pytest.param(SPEC.replace("\n", "\r\n").encode(), id="crlf"),
        pytest.param(SPEC.encode("utf-8-sig"), id="bom"),
        pytest.param(SPEC.encode("utf-16"), id="utf-16"),
        pytest.param(SPEC.replace("\n", "  \n\n").encode(), id="blank-lines"),
        pytest.param(f"---\n{SPEC}---\n".encode(), id="markers"),
        pytest.param(SPEC.replace("[float32, float16]", "FP32, Half").encode(), id="spellings"),
        pytest.param(SPEC.replace("[x, w]", "\n- x\n- w").encode(), id="block-list"),
        pytest.param(SPEC.replace("[-1, 1]", "(-1, 1)").encode(), id="tuple"),
        pytest.param(SPEC.replace("4099", "4_099").encode(), id="underscore"),
    ],
)
def test_a_file_saved_or_typed_otherwise_means_the_same(make_spec, saved):
    assert meaning(make_spec(saved)) == meaning(make_spec(SPEC))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"reference": None}, "1: the spec has no `reference`"),
        ({"tolerence": "exact"}, "5: unknown key 'tolerence'; did you mean 'tolerance'?"),
        ({"version": "2"}, "5: this optest reads format version 1"),
        ({"extends": "softmx"}, "5: unknown built-in op 'softmx'; did you mean 'softmax'?"),
        ({"dtypes": "[flaot32]"}, "3: unknown dtype 'flaot32'; did you mean 'float32'?"),
        ({"dtypes": "[]"}, "3: list at least one dtype"),
        (x("[M, K]"), "2: describe an input with keys"),
        (x("{shape:any}"), "2: put a space after the colon"),
        (x("{shpe: any}"), "2: unknown key 'shpe'; did you mean 'shape'?"),
        (x("{shape: }"), "2: expected text, found nothing"),
        (x("{shape: N}"), "2: a shape is `any`, a list such as [N]"),
        (x("{shape: [-1, 3]}"), "2: give a length that varies a name"),
        (x("{shape: [None, 3]}"), "2: give a length that varies a name"),
        (x("{shape: [len]}"), "2: 'len' already has a meaning"),
        (x("{shape: [out]}"), "2: 'out' already has a meaning"),
        (x("{shape: [dtype]}"), "2: 'dtype' already has a meaning"),
        (x("{shape: any}\n  grad_out: {shape: any}") | {"grad": "x"}, "3: 'grad_out' is also the name of a gradient"),
        (x("{shape: [2.5]}"), "2: expected a whole number"),
        (x("{shape: [..., N, ...]}"), "2: a shape can have only one `...`"),
        (x(f"{{shape: {[1] * 17}}}"), "2: a shape is limited to 16 axes"),
        (x("{shape: [N], broadcast: true}"), "2: only the axes under `any` or `...`"),
        (x("{shape: any, range: [1, 0]}"), "2: a range is [low, high]"),
        (x("{shape: any, range: [0.2, 0.8], dtype: int32}"), "2: no int32 lies in the range"),
        (x("{shape: any, count: 257}"), "2: a list is limited to 256"),
        (x("{shape: any, index_into: 5, dtype: float32}"), "2: an index needs an integer dtype"),
        (x("{make: np.abs(y)}"), "2: unknown name 'y'"),
        ({"inputs": "{lambda: {shape: any}}"}, "1: 'lambda' cannot be a name"),
        ({"inputs": "{np: {shape: any}}"}, "1: the name 'np' is reserved"),
        ({"attrs": str({f"a{n}": 1 for n in range(65)})}, "5: a spec is limited to 64 names"),
        ({"attrs": "{x: [1]}"}, "5: 'x' is already the name of an input"),
        ({"attrs": f"{{k: {list(range(65))}}}"}, "5: list between 1 and 64 alternatives"),
        ({"attrs": "{axis: {axis_of: y}}"}, "5: unknown input 'y'"),
        (x("{shape: [N]}") | {"dims": "{n: 3}"}, "5: unknown dim 'n'; did you mean 'N'?"),
        (x("{shape: [N]}") | {"dims": "{N: {min: 5, max: 3}}"}, "5: min is above max"),
        ({"reference": "np.abs(X)"}, "4: unknown name 'X'; did you mean 'x'?"),
        ({"reference": "np.abs(x"}, "4: 'np.abs(x' is not a Python expression"),
        ({"accumulates": "K"}, "5: unknown name 'K'"),
        ({"outputs": "{out: {ignore: mask}}"}, "5: unknown name 'mask'"),
        ({"tolerance": "1e-3"}, "5: a tolerance is exact, strict or native"),
        ({"tolerance": "{rtol: 1e-3}"}, "5: rtol and atol need a `reason`"),
        ({"tolerance": "{atol: inf, reason: none}"}, "5: atol must be a finite number"),
        ({"tolerance": "{grad: exact}"}, "5: `exact` speaks of forward values"),
        ({"tolerance": "{fp16: native, half: strict}"}, "5: the tolerance for float16 is given twice"),
        ({"grad": "[y]"}, "5: unknown input 'y'"),
        ({"grad": "[x]", "dtypes": "[int32]"}, "5: x is never a floating-point tensor"),
        ({"cases": "[{x: 3}]"}, "5: give an input its shape"),
        ({"cases": "[{x: {values: [[1], [1, 2]]}}]"}, "5: the rows of `values` differ"),
        ({"cases": f"[{'{}, ' * 1001}]"}, "5: a spec is limited to 1,000 listed cases"),
        (x("{shape: [M, K]}") | {"cases": "[{x: [3]}]"}, "5: [3] has the wrong number of axes"),
        (x("{shape: [..., K]}") | {"cases": "[{x: [2, 3, 4], K: 5}]"}, "5: this case makes K both 5 and 4"),
        ({"kernels": "{pytorch: torch.relu(x)}"}, "5: unknown backend 'pytorch'; did you mean 'torch'?"),
        ({"kernels": "{torch: torch.relu}"}, "5: write the call: torch.relu(x)"),
        ({"kernels": "{torch: mine.relu}", "attrs": "{cap: [6]}"}, "5: write the call: mine.relu(x, cap)"),
        ({"kernels": "{torch: 'mine:relu'}"}, "5: 'mine:relu' is not a Python expression: in a spec, write a call"),
        ({"kernels": "{torch: {forward: x, where: contigous}}"}, "5: unknown name 'contigous'; did you mean"),
    ],
    ids=lambda each: each[3:40] if isinstance(each, str) else "",
)
def test_a_wrong_spec_is_refused_with_its_line_and_cause(make_spec, keys, message):
    with pytest.raises(OptestError) as refusal:
        make_spec(**keys)
    assert str(refusal.value).startswith(f"specs/op.yaml:{message}")


def test_a_case_that_should_raise_may_break_the_shapes(make_spec):
    spec = make_spec(**x("{shape: [M, K]}"), cases="[{x: [3], raises: true}]")
    assert (spec.cases[0].shapes, spec.cases[0].raises) == ({"x": (3,)}, True)


def test_extends_keeps_the_parents_reference_but_not_its_kernels(make_spec):
    spec = make_spec("extends: softmax\ndtypes: [bf16]\nkernels: {mine: {backend: torch, forward: k.f(x, axis)}}")
    assert (spec.name, spec.dtypes, spec.grad, list(spec.attrs)) == ("op", ("bfloat16",), ("x",), ["axis"])
    assert spec.reference.root == LIBRARY
    assert [kernel.name for kernel in spec.kernels] == ["mine"]


def test_the_narrowest_tolerance_wins_and_gradients_are_never_exact(make_spec):
    tolerance = make_spec(tolerance="{accuracy: exact, fp16: {rtol: 1e-2, reason: r}, grad: {bf16: native}}").tolerance
    assert tolerance.for_output("float32", "out").accuracy == "exact"
    assert tolerance.for_output("float16", "out").rtol == tolerance.for_gradients("float16").rtol == 0.01
    assert [tolerance.for_gradients(dtype).accuracy for dtype in ("float32", "bfloat16")] == ["strict", "native"]


VOCABULARY = """x out N any float32 -1 0 1e9 nan None true exact (1,2) ... shape dtype range make count values min max
axis_of default dtypes torch forward backward where rtol grad floor in_place raises"""
WORDS = st.sampled_from(VOCABULARY.split())
VALUES = st.recursive(
    WORDS,
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda items: f"[{', '.join(items)}]")
        | st.dictionaries(WORDS, inner, max_size=3).map(lambda pairs: f"{{{', '.join(map(': '.join, pairs.items()))}}}")
    ),
    max_leaves=5,
)


@settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=400,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    st.sampled_from([key for key in KEYS if key != "extends"]),
    st.sampled_from(["%s", "{x: %s}", "{torch: %s}"]),
    VALUES,
)
def test_any_value_under_any_key_is_read_or_refused_with_a_line(make_spec, key, frame, value):
    try:
        make_spec(**{key: frame % value})
    except OptestError as error:
        assert re.match(r"specs/op.yaml:\d+: \S", str(error))
