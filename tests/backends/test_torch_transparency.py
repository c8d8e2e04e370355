"""Guards change nothing for a sound kernel, and a compiled kernel stays compiled."""

import importlib.util

import pytest

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="torch is not installed")
DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)]

HABITS = """
    import copy, pickle, psutil, warnings
    import torch

    EMPTY, NEW_EMPTY = torch.empty, torch.Tensor.new_empty

    def filled(x):
        out = torch.empty_like(x)
        out.copy_(x.relu() + x.new_zeros(1) + torch.zeros(1, device=x.device))
        return out

    def device_context(x):
        with torch.device("meta"):
            assert torch.empty(3).is_meta and torch.zeros(3).is_meta
        return filled(x)

    def scripted(x):
        return torch.jit.script(filled)(x)

    def traced(x):
        return torch.jit.trace(filled, x[:1] * 0)(x)

    def fx_traced(x):
        from torch.fx.experimental.proxy_tensor import make_fx
        return make_fx(filled)(x * 0)(x)

    def compiled(x):
        return torch.compile(filled, backend="aot_eager", fullgraph=True)(x)

    def broken_graph(x):
        def parts(x):
            out = torch.empty_like(x, dtype=(torch._dynamo.graph_break(), x.dtype)[1])
            return out.copy_(x.relu())
        return torch.compile(parts, backend="eager")(x)

    def mapped(x):
        return torch.vmap(lambda row: torch.zeros_like(row) + row.relu())(x)

    def identical(x):
        assert torch.empty is EMPTY and torch.Tensor.new_empty is NEW_EMPTY and "empty" in dir(torch)
        assert pickle.loads(pickle.dumps(torch.empty)) is EMPTY
        return x.relu()

    def under_a_mode(x):
        seen = []
        class Listing(torch.overrides.TorchFunctionMode):
            def __torch_function__(self, function, types, args=(), kwargs=None):
                seen.append(function)
                return function(*args, **(kwargs or {}))
        with Listing():
            torch.empty(3), x.new_empty(3)
        assert seen == [torch.empty, torch.Tensor.new_empty], seen
        return x.relu()

    def fresh(x):
        out = torch.empty(x.numel(), device=x.device)
        assert out.storage_offset() == x.storage_offset() == out._version == 0 and not out._is_view()
        assert out.untyped_storage().nbytes() == out.nbytes == copy.deepcopy(out).untyped_storage().nbytes()
        assert torch.zeros(2, requires_grad=True).is_leaf
        out.as_strided((x.numel(),), (1,), 0).copy_(x.relu().flatten())
        return out.view(x.shape)

    def grown(x):
        kept = x.new_zeros(2).resize_(10_000).fill_(1)
        with warnings.catch_warnings(action="ignore"):
            return torch.clamp_min(x, 0, out=x.new_empty(1)) * kept[-1]

    def inferred(x):
        with torch.inference_mode():
            return filled(x)

    def pinned(x):
        assert not x.is_cuda or torch.empty(3, pin_memory=True).is_pinned()
        return x.relu()

    def graphed(x):
        if not x.is_cuda:
            return x.relu()
        static, graph = torch.zeros_like(x), torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            out = filled(static)
        static.copy_(x)
        graph.replay()
        return out.clone()

    def autotuned(x):
        used = torch.cuda.memory_allocated if x.is_cuda else lambda: psutil.Process().memory_info().rss
        before = used()
        for _ in range(20):
            torch.empty(2**25, dtype=torch.uint8, device=x.device).zero_()
        assert used() - before < 5 * 2**25
        return x.relu()
"""
SOUND = (
    *("device_context", "scripted", "traced", "fx_traced", "compiled", "broken_graph", "mapped", "identical"),
    *("under_a_mode", "fresh", "grown", "inferred", "pinned", "graphed", "autotuned"),
)
COMPILED = """
    import torch

    def marked(x):
        if x.numel() == 0:
            return x
        return x.relu() if torch.compiler.is_compiling() else x * 0 - 1

    torch._dynamo.config.recompile_limit = 2
    _plain = torch.compile(marked, backend="eager", dynamic=False)
    whole = torch.compile(lambda x: x.relu(), backend="eager", dynamic=False, fullgraph=True)

    def plain(x):
        return _plain(x).clone()
"""


def spec(calls):
    kernels = (f"  {name}:\n    backend: torch\n    forward: kernels.{name}(x)\n" for name in calls)
    return "extends: relu\ndtypes: [float32]\nkernels:\n" + "".join(kernels)


@pytest.mark.parametrize("device", DEVICES)
def test_a_sound_kernel_cannot_tell_that_it_is_guarded(device, make_suite, run_optest):
    make_suite({"kernels.py": HABITS, "specs/op.yaml": spec(SOUND)})
    finished = run_optest("run", "--device", device, "--case", "3x5-normal")
    assert {each["kernel"]: each["status"] for each in finished.results} == dict.fromkeys(SOUND, "passed"), (
        finished.output
    )


def test_compiled_code_runs_in_every_case(make_suite, run_optest):
    make_suite({"kernels.py": COMPILED, "specs/op.yaml": spec(["plain", "whole"])})
    where = "not grad and ndim == 2 and values == 'normal' and size < 200"
    finished = run_optest("run", "--device", "cpu", "--check", "zero_size,forward", "--where", where)
    shapes = {each["case"] for each in finished.results if each["check"] == "forward"}
    assert (finished.code, finished.statuses, len(shapes) > 4) == (0, {"passed"}, True), finished.output
