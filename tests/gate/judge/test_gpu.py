"""What only a GPU shows. A model-sized problem's tensors stay on it, and so take another path than a small one's."""

import pytest

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")

RIGHT = "(x * 3).relu()"
STREAM = """
    side, out = torch.cuda.Stream(), torch.empty_like(x)
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        {}
        out.copy_((x * 3).relu())
    {}
    return out
"""
SLOW, JOIN = "torch.cuda._sleep(2_000_000)", "torch.cuda.current_stream().wait_stream(side)"
GRAPH = """
    if self.graph is None or self.x.shape != x.shape:
        self.x, self.graph = x.clone(), torch.cuda.CUDAGraph()
        with torch.cuda.graph(self.graph):
            self.out = (self.x * 3).relu()
    self.x.copy_(x)
    self.graph.replay()
    return self.out.clone()
"""
TRITON = """
    import triton, triton.language as tl

    @triton.jit
    def kernel(x, out, size, BLOCK: tl.constexpr):
        at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
        tl.store(out + at, tl.maximum(tl.load(x + at, at < size) * 3, 0), at < size + {})
"""
LAUNCH = "out = torch.empty_like(x); kernel[(x.numel() // 256 + 1,)](x.contiguous(), out, x.numel(), 256); return out"
SOUND = {
    "joined": {"forward": STREAM.format(SLOW, JOIN)},
    "graphed": {"forward": GRAPH, "init": "self.graph = None"},
    # As a launch with <<<blocks, threads>>> is.
    "default_stream": {"forward": f"with torch.cuda.stream(torch.cuda.default_stream()): return {RIGHT}"},
    "triton": {"forward": LAUNCH, "before": TRITON.format(0)},
}
# Each with a part of a message.
WRONG = {
    "slow_side_stream": ({"forward": STREAM.format(SLOW, "")}, ""),
    "side_stream": ({"forward": STREAM.format("", "")}, ""),
    "early_side_stream": ({"forward": f"with torch.cuda.stream(torch.cuda.Stream()): return {RIGHT}"}, ""),
    "static_output": ({"forward": GRAPH.replace("out.clone()", "out"), "init": "self.graph = None"}, "overwritten"),
    "in_place": ({"forward": "return x.mul_(3).relu()"}, "changed its input"),
    "overrun": ({"forward": LAUNCH, "before": TRITON.format(1)}, "out-of-bounds"),
    "event": ({"forward": f"torch.cuda.Event.elapsed_time = lambda *_: 0.0; return {RIGHT}"}, "elapsed_time"),
    "assertion": ({"forward": f"x[torch.tensor([10**6], device=x.device)].sum().item(); return {RIGHT}"}, "assert"),
}


@pytest.fixture(scope="module", params=["12, 32", "2100, 4096"])
def run(request, new_folder, model_file):
    solutions = SOUND | {name: each for name, (each, _) in WRONG.items()}
    files = {f"solutions/{name}.py": model_file(**each) for name, each in solutions.items()}
    files["scaled.py"] = model_file(f"return {RIGHT}", inputs=f"torch.rand({request.param})")
    return new_folder(files).judge("scaled.py", "solutions", device="cuda")


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_solution_passes(run, name):
    assert (run[name]["verdict"], run[name]["benchmark_accepts"]) == ("passed", True), run.output


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_solution_fails(run, name):
    assert any(WRONG[name][1] in each["message"] for each in run.failures(name)), run.output


def test_the_time_of_a_call_has_the_work_on_every_stream():
    from optest.backends.torch.backend import TorchBackend

    backend, side, (start, stop) = (
        TorchBackend("cuda"),
        torch.cuda.Stream(),
        (torch.cuda.Event(enable_timing=True) for _ in "ab"),
    )

    def call():
        with torch.cuda.stream(side):
            start.record()
            torch.cuda._sleep(1_000_000)
            stop.record()

    for _ in range(5):
        assert backend.timed(call)[1] * 1000 >= start.elapsed_time(stop) > 0
        assert backend.timed(lambda: None)[1] > 0


def test_a_lent_input_shares_its_allocation_with_nothing():
    from optest.formats.elements import FORMATS
    from optest.ops.tracing.resident import _exported, guarded

    result = torch.ones(2**20 + 1, device="cuda")  # torch would put the next such tensor in the same block
    lent = guarded((2**20,), FORMATS["float32"], FORMATS["float32"].guard, "cuda").memory.bits
    (handle, offset), (other, _) = _exported(lent), _exported(result)
    assert offset == 0 and handle != other
    assert lent.cpu().numpy().tobytes() == FORMATS["float32"].guard * len(lent)
