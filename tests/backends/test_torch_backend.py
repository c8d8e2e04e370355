"""Guards, poison and refusals, for kernels that take torch's tensors."""

import importlib.util

import pytest

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="torch is not installed")

KERNELS = """
    import torch

    def beyond(tensor, at):
        # Through a raw pointer, as torch itself refuses to leave a storage.
        size = tensor.element_size()
        memory = torch._C._construct_storage_from_data_pointer(tensor.data_ptr() + at * size, tensor.device, size)
        return torch.ones(0, dtype=tensor.dtype, device=tensor.device).set_(memory, 0, (1,), (1,))

    def late_temporary(x):
        for count in range(1000):
            temporary = x.new_zeros(7)
            if count == 500:
                beyond(temporary, 7).fill_(1)
        return x.relu()

    def own(x, keep=None, stray=None):
        out = torch.empty_like(x)
        return into(x, out, keep, stray)

    def into(x, out, keep=None, stray=None):
        out.view(-1)[:keep] = x.relu().view(-1)[:keep]
        if stray is not None:
            beyond(out, stray).fill_(1)
        return out

    def refusing(x):
        return torch.linalg.det(x[:3, :3])

    def past_the_table(x):
        return x[torch.tensor([99], device=x.device)].sum() * x if x.shape == (3, 5) else x.relu()
"""
EXPECTED = {
    "own_sound": ("own(x)", "passed", ""),
    "own_tail": ("own(x, keep=-2)", "failed", "2 of 15 elements never written"),
    "own_after": ("own(x, stray=15)", "failed", "1 element past the end of a bfloat16 tensor of shape [3, 5]"),
    "own_before": ("own(x, stray=-1)", "failed", "1 element before the start"),
    "temporary": ("late_temporary(x)", "failed", "1 element past the end of a bfloat16 tensor of shape [7]"),
    "given_sound": ("into(x, out)", "passed", ""),
    "given_tail": ("into(x, out, keep=-2)", "failed", "2 of 15 elements never written"),
    "given_after": ("into(x, out, stray=15)", "failed", "1 element past the end of out"),
    "given_before": ("into(x, out, stray=-1)", "failed", "1 element before the start of out"),
    "input_after": ("beyond(x, 15).fill_(1) * x.relu()", "failed", "1 element past the end of x"),
    "read_after": ("beyond(x, 15) * 0 + x.relu()", "failed", "NaN or infinity"),
    "refusing": ("refusing(x)", "unsupported", "refused the dtype"),
    "misshapen": ("torch.mm(x, x)", "failed", "cannot be multiplied"),
}


def spec(calls):
    kernels = (f"  {name}:\n    backend: torch\n    forward: kernels.{call}\n" for name, call in calls.items())
    return "extends: relu\nkernels:\n" + "".join(kernels)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_each_misuse_of_memory_is_named(device, make_suite, run_optest):
    make_suite({"kernels.py": KERNELS, "specs/op.yaml": spec({name: each[0] for name, each in EXPECTED.items()})})
    finished = run_optest("run", "--device", device, "--dtype", "bfloat16", "--case", "3x5-normal")
    found = {each["kernel"]: each for each in finished.results}
    for name, (_, status, words) in EXPECTED.items():
        assert (name, found[name]["status"]) == (name, status), finished.output
        assert words in found[name]["message"]


@pytest.mark.gpu
def test_a_cuda_fault_costs_only_its_own_cases(make_suite, run_optest):
    make_suite({"kernels.py": KERNELS, "specs/op.yaml": spec({"faulty": "past_the_table(x)"})})
    finished = run_optest("run", "--dtype", "float32", "--check", "forward", "--where", "values == 'normal'")
    assert [each["case"] for each in finished.results if each["status"] != "passed"] == ["3x5-normal"], finished.output
    assert finished.results[0]["status"] == "crashed"


@pytest.mark.gpu
def test_a_result_from_the_cpu_is_rejected(run_optest):
    finished = run_optest("run", "relu", "--kernel", "x.cpu().relu()", "--dtype", "float32", "--case", "3x5-normal")
    assert "came from the cpu device" in finished.output
