"""`optest.check` judges a kernel in the state that its caller gave it, wherever that runs."""

import importlib.util
import json

import pytest

HARNESS = """
import contextlib, io, json, os, sys, threading
import optest

os.environ["CALLER"] = str(os.getpid())
if "threaded" in sys.argv:  # which rules a fork out, as CUDA does
    threading.Thread(target=threading.Event().wait, daemon=True).start()
found = {}

def attempt(name, kernel, op="relu", **choices):
    verdict = "passed"
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        try:
            optest.check(op, kernel, **{"dtypes": "float32", "case": "3x5-normal", **DEFAULTS, **choices})
        except AssertionError as error:
            said = str(error)
            verdict = "crashed" if "1 crashed" in said else "wrong" if "the exact result" in said else said
    found[name] = verdict + " here" * ("runs in this process" in printed.getvalue())
"""
MODULES = {
    "config.py": "SLOPE = 0.0\nOPTIONS = {'slope': 0.0}\n",
    "plugin.py": "OFFSET = 0\n",
    "mine.py": """
        import importlib, os, threading
        import numpy as np
        from config import OPTIONS

        FAST, LOCK, TABLE = False, threading.Lock(), np.zeros(1, "float32")

        def helper(x):
            return np.fmax(x, 0)

        class Kernel:
            slope = 0.0
            def __call__(self, x):
                return x * self.slope

        RECTIFY = np.ndarray.clip

        def optional(x):
            try:
                import config
            except ImportError:
                return x + 1
            return RECTIFY(x, 0) + importlib.import_module("plug" + "in").OFFSET

        def relu(x):
            import config
            with LOCK:
                return helper(x) + x * (FAST + config.SLOPE + OPTIONS["slope"]) + Kernel()(x) + TABLE
    """,
}
PATCHES = """
import functools
from unittest import mock
import numpy as np
import config, mine, plugin

DEFAULTS = {"backend": "numpy"}
attempt("plain", mine.relu)
for name, patch in {
    "flag": mock.patch("mine.FAST", True),
    "function": mock.patch("mine.helper", lambda x: x),
    "class": mock.patch("mine.Kernel.slope", 1.0),
    "lazy": mock.patch("config.SLOPE", 1.0),
    "dict": mock.patch.dict(config.OPTIONS, slope=1.0),
    "array": mock.patch("mine.TABLE", np.ones(1, "float32")),
    "framework": mock.patch("numpy.fmax", np.fmin),
}.items():
    with patch:
        attempt(name, mine.relu)
attempt("optional", mine.optional)
for name, patch in {
    "blocked": mock.patch.dict(sys.modules, config=None),
    "dynamic": mock.patch("plugin.OFFSET", 1),
    "method": mock.patch("mine.RECTIFY", np.ndarray.round),
}.items():
    with patch:
        attempt(name, mine.optional)
options = config.OPTIONS
attempt("shared", lambda x: options.update(slope=1.0) or mine.relu(x))
with mock.patch("mine.FAST", True):
    attempt("by name", "mine:relu")
    attempt("expression", "mine.relu(x)")
    attempt("wrapped", lambda x: mine.relu(x))
with mock.patch("mine.helper", mock.Mock(side_effect=np.negative)):
    attempt("mock", mine.relu)
lock = threading.Lock()
attempt("lock", lambda x: lock and x.clip(0))
attempt("abort", lambda x: os.abort())
attempt("apart", lambda x: x.clip(0) + (os.environ["CALLER"] == str(os.getpid())))
print(json.dumps(found))
"""
COMPILED = """
import torch

def eager(x):
    return x.relu()

fast = torch.compile(eager, backend="eager")

def relu(x):
    return fast(x)
"""
TORCH = """
import functools
import torch
import compiled

DEFAULTS = {"device": sys.argv[-1]}
torch.ones(500, 500).sin().sum()  # which starts OpenMP's threads
compiled.relu(torch.ones(1, device=sys.argv[-1]))

@torch.library.custom_op("tests::relu", mutates_args=())
def custom(x: torch.Tensor) -> torch.Tensor:
    return x.relu()

def switched(x):
    torch.ones(500, 500).sin().sum()
    on = torch.backends.cuda.matmul.allow_tf32 and not torch.backends.cudnn.enabled and torch.is_autocast_enabled("cpu")
    return x.relu() + (not on)

attempt("operator", torch.ops.aten.relu)
attempt("with attrs", torch.ops.aten.gelu, "gelu")
attempt("custom", custom)
attempt("named custom", lambda x: torch.ops.tests.relu(x))
torch.backends.cuda.matmul.allow_tf32 = True
torch.backends.cudnn.enabled = False
with torch.autocast("cpu"):
    attempt("switches", switched)
with torch.no_grad():
    attempt("gradient", torch.relu, case="3x5-normal-grad")
attempt("compiled", compiled.relu)
compiled.fast = torch.compile(compiled.eager, backend=lambda graph, _: lambda *inputs: (inputs[-1] + 1,))
attempt("recompiled", compiled.relu)
torch.nn.functional.relu = functools.partial(torch.nn.functional.leaky_relu)
attempt("patched", torch.nn.ReLU())
print(json.dumps(found))
"""
TRITON = """
import torch, triton, triton.language as tl

DEFAULTS = {"device": "cuda"}
torch.ones(1, device="cuda")

@triton.autotune([triton.Config({"BLOCK": size}) for size in (16, 32)], key=["count"])
@triton.jit
def rectify(source, target, count, reach, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(target + at + reach, tl.maximum(tl.load(source + at, at < count), 0), at < count)

def relu(x, reach=0):
    out = torch.empty_like(x)
    rectify[(1,)](x, out, x.numel(), reach)
    return out

attempt("cold", relu)
relu(torch.ones(15, device="cuda"))
attempt("warm", relu)
attempt("astray", lambda x: relu(x, 2**40))
assert torch.ones(1, device="cuda").item() == 1
print(json.dumps(found))
"""
needs_torch = pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="torch is not installed")


def verdicts(run):
    assert run.code == 0, run.output
    return json.loads(run.output.splitlines()[-1])


@pytest.mark.parametrize("mode", ["alone", "threaded"])
def test_every_patch_is_judged(numpy_suite, run_python, mode):
    numpy_suite({"script.py": HARNESS + PATCHES, **MODULES})
    here = " here" * (mode == "threaded")
    wrong = ("flag", "function", "class", "lazy", "dict", "array", "framework", "by name", "expression", "wrapped")
    assert verdicts(run_python("script.py", mode, imported=["optest"])) == {
        **dict.fromkeys((*wrong, "blocked", "dynamic", "method", "shared"), "wrong"),
        "optional": "passed",
        **{"plain": "passed", "apart": "passed", "abort": "crashed", "mock": "wrong", "lock": f"passed{here}"},
    }


@needs_torch
@pytest.mark.parametrize(
    ("mode", "device"), [("alone", "cpu"), ("threaded", "cpu"), pytest.param("alone", "cuda", marks=pytest.mark.gpu)]
)
def test_torchs_operators_and_switches(make_suite, run_python, monkeypatch, mode, device):
    if device == "cpu":  # dynamo would start CUDA
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    make_suite({"script.py": HARNESS + TORCH, "compiled.py": COMPILED})
    here = " here" * ((mode, device) != ("alone", "cpu"))
    assert verdicts(run_python("script.py", mode, device, imported=["optest", "torch"])) == {
        **dict.fromkeys(("operator", "with attrs", "switches", "gradient", "compiled"), "passed"),
        "recompiled": f"wrong{here}",
        **{"custom": f"passed{here}", "named custom": f"passed{here}", "patched": "wrong"},
    }


@needs_torch
def test_a_kernel_with_a_pool_of_native_threads_is_not_forked(make_suite, run_python):
    script = """
import torch
DEFAULTS = {"device": "cpu", "timeout": 2}
source = "def relu(x):\\n    return torch.jit.wait(torch.jit.fork(torch.relu, x))\\n"
relu = torch.jit.CompilationUnit(source).relu
relu(torch.ones(3))
attempt("pooled", relu)
print(json.dumps(found))
"""
    make_suite({"script.py": HARNESS + script})
    assert verdicts(run_python("script.py", imported=["optest", "torch"])) == {"pooled": "passed here"}


@pytest.mark.gpu
def test_a_local_triton_kernel_has_a_process_of_its_own(make_suite, run_python):
    make_suite({"script.py": HARNESS + TRITON})
    assert verdicts(run_python("script.py")) == {"cold": "passed", "warm": "passed", "astray": "crashed"}


@pytest.mark.parametrize(
    ("framework", "setup", "kernel"),
    [
        ("jax", "jax.config.update('jax_default_matmul_precision', 'highest')\njax.numpy.ones(1)",
         "jax.nn.relu(x) + (jax.config.jax_default_matmul_precision != 'highest')"),
        ("paddle", "paddle.set_flags({'FLAGS_check_nan_inf_level': 1})",
         "paddle.nn.functional.relu(x) + (not all(paddle.get_flags('FLAGS_check_nan_inf_level').values()))"),
    ],
)  # fmt: skip
def test_the_switches_of_other_frameworks(make_suite, run_python, framework, setup, kernel):
    if not importlib.util.find_spec(framework):
        pytest.skip(f"{framework} is not installed")
    script = f"import {framework}\n{setup}\nDEFAULTS = {{'backend': {framework!r}}}\nattempt('a', lambda x: {kernel})\n"
    make_suite({"script.py": f"{HARNESS}{script}print(json.dumps(found))"})
    assert verdicts(run_python("script.py", "threaded", imported=["optest"])) == {"a": "passed"}
