"""A read that the recorder cannot see still withholds later numbers, and the program runs as it would alone."""

import json
import subprocess
import sys

import pytest

from optest.ops.recording import journal

pytest.importorskip("torch")

PRELUDE = """
import json, os, pickle, traceback
import numpy as np, torch
from optest.ops.recording.watching import watch

class Spy(torch.Tensor):
    @classmethod
    def __torch_function__(cls, function, types, args=(), kwargs=None):
        return super().__torch_function__(function, types, args, kwargs)

class Mode(torch.utils._python_dispatch.TorchDispatchMode):
    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        return function(*args, **(kwargs or {}))

def amax(x: torch.Tensor) -> float:
    return x.abs().max().item()

def keep(x):
    return x

def load_dynamo():
    import torch._dynamo
    torch._dynamo.config.capture_scalar_outputs = True

a, x, w = np.ones(2, "float32"), torch.tensor([-3.0]), torch.ones(2, requires_grad=True)
scripted = torch.jit.script(amax)
module = torch.jit.script(torch.nn.Identity())
for name, program in json.load(open("programs.json")).items():
    if name == "compiled module":  # the earlier case imports Dynamo under the recorder, and the rest share one import
        load_dynamo()
    if os.fork() == 0:
        os.mkdir(name)
        watch(os.path.abspath(name))
        try:
            exec(program)
            torch.ones(3) / float("731")
        except BaseException:
            open(f"{name}/error", "w").write(traceback.format_exc())
        os._exit(0)
    os.wait()
"""

HIDDEN = {
    "default device": "torch.set_default_device('cpu'); w.register_hook(keep); w.sum().backward()",
    "script function": "assert scripted(x) == 3",
    "script module": "module(x)",
    "from_numpy": "pickle.loads(pickle.dumps(torch.from_numpy))(a)",
    "frombuffer": "torch.frombuffer(bytearray(4), dtype=torch.float32)",
    "from_dlpack": "torch.from_dlpack(a)",
    "to_dlpack": "torch.to_dlpack(x)",
    "as_tensor": "torch.as_tensor(a)",
    "asarray": "torch.asarray(bytearray(4), dtype=torch.float32)",
    "constructor": "torch.Tensor(a).mul_(2)",
    "as a gradient": "w.grad = torch.Tensor(a)",
    "subclass": "x.as_subclass(Spy).abs()",
    "saved tensors": "with torch.autograd.graph.saved_tensors_hooks(keep, keep): w * w",
    "callable": "torch.nn.functional.triplet_margin_with_distance_loss(x, x, x, distance_function=lambda a, b: a - b)",
    "trace": "torch.jit.trace(lambda x: x + 1, x, check_trace=False)",
    "compiled": "load_dynamo(); assert torch.compile(amax, backend='eager')(x) == 3\n"
    "torch.compile(lambda a: torch.from_numpy(a) + 1, backend='eager', fullgraph=True)(a)",
    "compiled module": "with torch.device('cpu'): torch.compile(torch.nn.Linear(1, 1), backend='eager')(x)",
    "compiled whole": "assert torch.compile(amax, backend='eager', fullgraph=True)(x) == 3",
    "compiled raises": "try: torch.compile(lambda x: x[5], backend='eager')(x)\nexcept Exception: pass",
    "dispatch mode": "with Mode(): x.abs()",
    "custom op": "torch.library.custom_op('a::b', lambda x: x + 1, mutates_args=(), schema='(Tensor x) -> Tensor')(x)",
}
SEEN = {
    "backward": "w.register_hook(keep); w.sum().backward()",
    "training": "m = torch.nn.Linear(1, 1); m(x).sum().backward(); torch.optim.SGD(m.parameters()).step()",
    "checkpoint": "torch.utils.checkpoint.checkpoint(torch.sin, w, use_reentrant=False).sum().backward()",
    "copied array": "torch.tensor(a).abs(); torch.as_tensor([1.0]).to_sparse().abs()",
    "compiler off": "torch._dynamo.config.disable = True; torch.compile(lambda x: x.erf(), backend='eager')(x)",
}


@pytest.fixture(scope="module")
def calls_of(tmp_path_factory):
    """Each program runs in a fork, as the recorder patches torch and importing it is slow."""
    folder = tmp_path_factory.mktemp("programs")
    (folder / "programs.py").write_text(PRELUDE)
    (folder / "programs.json").write_text(json.dumps(HIDDEN | SEEN))
    subprocess.run([sys.executable, "programs.py"], cwd=folder, check=True, timeout=600)

    def read(name):
        error = folder / name / "error"
        assert not error.exists(), error.read_text()
        return journal.merged(folder / name)[0]

    return read


@pytest.mark.parametrize("name", HIDDEN)
def test_what_may_hide_a_read_is_a_readout(calls_of, name):
    assert calls_of(name)[-1]["args"]["other"] == {"withheld": "float"}


@pytest.mark.parametrize("name", SEEN)
def test_what_is_seen_is_no_readout(calls_of, name):
    assert calls_of(name)[-1]["args"]["other"] == 731


def test_a_compiled_function_is_recorded_with_the_compiler_off(calls_of):
    assert "torch.Tensor.erf" in [call["call"] for call in calls_of("compiler off")]
