import functools
import sys

import pytest

from optest.backends.substitutes import parameters
from optest.errors import OptestError
from optest.ops.specs.suites import library
from optest.run.substitution import substitute


class Signatures:
    """The one thing that substitution asks of a session."""

    parameters = staticmethod(parameters)


def call_of(kernel, op="sum"):
    return substitute(library().load(op), "torch", kernel, Signatures()).forward.text


@pytest.fixture
def module(make_suite, monkeypatch):
    source = "def total(x, axis): pass\ndef other(x, dim): pass\nunreadable = dict\nnumber = 3"
    monkeypatch.chdir(make_suite({"substitutes_here/fast.py": source}))
    monkeypatch.setattr(sys, "path", [*sys.path])
    yield
    for name in ("substitutes_here", "substitutes_here.fast"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize(
    ("kernel", "call"),
    [
        (lambda a: 0, "kernel(x)"),
        (lambda a, keepdim, axis: 0, "kernel(x, keepdim=keepdim, axis=axis)"),
        (lambda a, block=8, *, axis=None: 0, "kernel(x, axis=axis)"),
        (lambda a, axis, /: 0, "kernel(x, axis)"),
        (lambda a, out: 0, "kernel(x, out=out)"),
        (lambda a, out=None: 0, "kernel(x)"),
        (lambda *tensors, axis: 0, "kernel(x, axis=axis)"),
        (functools.partial(lambda a, axis, block: 0, block=8), "kernel(x, axis=axis)"),
    ],
)
def test_inputs_go_in_order_and_attrs_by_name(kernel, call):
    assert call_of(kernel) == call


@pytest.mark.parametrize(
    ("kernel", "cause"),
    [
        (lambda: 0, "it must take the inputs first"),
        (lambda axis, x: 0, "it must take the inputs first"),
        (lambda x, dim: 0, "sum has nothing to give for its parameter 'dim'"),
        (lambda *args, **keywords: 0, "its signature does not say which attrs it takes"),
        (dict, "its signature cannot be read"),
    ],
)
def test_a_callable_that_cannot_be_called_is_refused_with_a_wrapper_to_use(kernel, cause):
    with pytest.raises(OptestError, match=f"{cause}.*lambda x, axis, keepdim: "):
        call_of(kernel)


@pytest.mark.parametrize(
    "text", ["substitutes_here.fast:total", "substitutes_here.fast.total", "./substitutes_here/fast.py:total"]
)
def test_ways_to_name_a_function(module, text):
    assert call_of(text) == "kernel(x, axis=axis)"


@pytest.mark.parametrize("text", ["x.sum(axis)", "x.T", "x[0:1]"])
def test_an_expression_stands_as_it_is(text):
    assert call_of(text) == text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("substitutes_here.fast:other", r"'dim'.*--kernel 'substitutes_here.fast.other\(x, axis, keepdim\)'"),
        ("substitutes_here.fast:unreadable", "cannot be read.*--kernel 'substitutes_here"),
        ("substitutes_here.fast:totl", "did you mean 'total'"),
        ("substitutes_here.fast:number", "cannot be called"),
        ("no_such_module:total", "No module named 'no_such_module'"),
        ("substitutes_here/fast.py", "name the function too"),
        ("../fast.py:total", "is not a module"),
        ("troch", "unknown kernel 'troch'; did you mean 'torch'"),
        ("", "unknown kernel ''"),
        ("x.sum(axs)", "unknown name 'axs'; did you mean 'axis'"),
        ("x.sum(", "is not a Python expression"),
        ("lambda x: x", "give the lambda's body alone"),
    ],
)
def test_wrong_text_is_refused(module, text, message):
    with pytest.raises(OptestError, match=message):
        call_of(text)


@pytest.mark.parametrize(
    ("op", "kernel", "call"),
    [
        ("layer_norm", lambda x, weight, eps=1e-5: 0, "kernel(x, weight, eps=eps)"),
        ("layer_norm", lambda x: 0, "kernel(x)"),
        ("randperm", lambda n, dtype=None, device=None: 0, "kernel(n=n, dtype=dtype, device=device)"),
        ("sum", lambda x, dtype=None: 0, "kernel(x)"),
    ],
)
def test_optional_inputs_may_be_left_out_and_a_factory_is_told_what_to_make(op, kernel, call):
    assert call_of(kernel, op) == call
