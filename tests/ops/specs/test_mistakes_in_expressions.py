"""Specs that load, but whose code is wrong. `lint` finds them, and none is a verdict on a kernel."""

import numpy as np
import pytest

from optest.cases import values
from optest.errors import OptestError
from optest.run.lint import lint_spec


def x(text):
    return {"inputs": f"\n  x: {text}"}


def where(text):
    return {"kernels": f'{{torch: {{forward: x, where: "{text}"}}}}'}


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def f(x):\n    raise ValueError('no')", r"raised ValueError: no \(at reference/m.py:2\)"),
        ("def f(x): pass", "gave NoneType"),
        ("def f(x): return x.astype('float32')", "must work in float64"),
        ("def f(x, y): return x", "raised TypeError"),
        ("def ff(x): return x", "unknown name 'f'; did you mean 'ff'"),
        ("\nimport no_such_module", r"No module named 'no_such_module' \(at reference/m.py:2\)"),
        ("def f(x:", r"SyntaxError.*\(at reference/m.py:1\)"),
        ("raise SystemExit(0)", "SystemExit"),
    ],
)
def test_a_wrong_reference(make_spec, source, cause):
    with pytest.raises(OptestError, match=f"^specs/op.yaml:4: .*{cause}"):
        lint_spec(make_spec(files={"reference/m.py": source.encode()}, reference="reference.m.f(x)"))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"outputs": "{a: , b: }"}, "4: .*returned one value where 2 were expected"),
        (x("{shape: [N / 2]}"), "2: .*whole numbers"),
        (x("{shape: range(10**6)}"), "2: a shape is limited to 16 axes"),
        (x("{shape: [10**6, 10**6]}"), "2: .*has 1,000,000,000,000 elements; the limit is 67,108,864"),
        (x("{shape: [N]}") | {"cases": "[{N: 1e12}]"}, "5: .*the limit is 8,589,934,592"),
        (x("{shape: [M, N]}") | {"zero_size": "[{M: 0, N: 1e12}]"}, "5: .*the limit is 8,589,934,592"),
        (x("{shape: [N]}") | {"cases": "[{N: 9}]", "requires": "N < 9"}, "5: this case breaks `requires: N < 9`"),
        (x("{shape: any, make: str(x)}"), "2: `make` must give an array of numbers, not str"),
        (x("{shape: any, make: 1 / 0}"), "2: 1 / 0 raised ZeroDivisionError"),
        (x("{shape: any, count: 2, make: 1}"), "2: with `count`, `make` must give a list"),
        (x("{shape: [N], index_into: x.shape}"), "2: `index_into` must give a length"),
        (x("{shape: x.shape}"), "2: x depends on itself"),
        ({"attrs": "{k: {values: 3}}"}, "5: `values` must give a list"),
        ({"attrs": str({name: list(range(64)) for name in "abcd"})}, "1: the alternatives make 24,576 pairs"),
        ({"requires": "False"}, "1: the spec gives no case"),
        ({"requires": "x"}, "5: x gave Extent, where true or false was expected"),
        ({"outputs": "{out: {ignore: np.ones(77) > 0}}"}, r"5: .*shape \[77\]"),
        ({"outputs": "{out: {ignore: print()}}"}, "5: print"),
        ({"outputs": "{out: {invariant: 1 / 0}}"}, "5: 1 / 0 raised"),
        ({"outputs": "{out: {cdf: 1 / 0}}"}, "5: 1 / 0 raised"),
        ({"reference_grad": "grad_out / x.foo", "grad": "x"}, "5: .* raised AttributeError"),
        ({"reference": "x.sum()", "outputs": "{out: {in_place: x}}"}, "4: .*cannot be written into x"),
        ({"accumulates": "inf"}, "5: inf gave"),
        ({"accumulates": "print()"}, "5: print"),
        (where("size < 0"), "5: no case satisfies"),
        (where("np.ones(3)"), "5: .*where true or false was expected"),
        (where("x.is_contiguous()"), "5: .*has only its .shape, .ndim and .size"),
        (where("dtype != 'fp16'"), "5: write 'float16' for 'fp16'"),
        (where("layout not in ['padded', 'transposd']"), "5: unknown layout 'transposd'; did you mean 'transposed'"),
    ],
    ids=lambda each: each[3:40] if isinstance(each, str) else "",
)
def test_a_wrong_expression(make_spec, keys, message):
    with pytest.raises(OptestError, match=f"^specs/op.yaml:{message}"):
        lint_spec(make_spec(**keys))


def test_a_later_alternative_over_the_limit_is_refused_before_it_is_drawn(make_spec, monkeypatch):
    drawn = []
    monkeypatch.setattr(values, "floats", lambda kind, rng, shape, fmt: drawn.append(shape) or np.ones(5))
    with pytest.raises(OptestError, match="the limit is 67,108,864"):
        lint_spec(make_spec(**x("{shape: [N]}"), dims="{N: [5, 1e9]}"))
    assert set(drawn) == {(5,)}


def test_a_spec_whose_inputs_are_always_empty_is_sound(make_spec):
    assert lint_spec(make_spec(**x("{shape: [N]}"), dims="{N: [0]}")) is None


def test_a_where_may_hold_only_in_a_later_dtype_or_on_a_gpu(make_spec):
    spec = make_spec(dtypes="[float32, float16]", **where("dtype == 'float16' and device == 'cuda'"))
    assert lint_spec(spec) is None
