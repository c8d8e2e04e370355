"""Past 2**31 elements for real, with C and Triton kernels whose offsets are too narrow."""

import os

import pytest

MEMORY = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
pytestmark = pytest.mark.skipif(MEMORY < 12 * 2**30, reason="the tensors take 4 GiB")

SPEC = """
    inputs: {x: {shape: [N]}}
    dtypes: [int8]
    reference: np.maximum(x, 0)
    kernels:
"""
C_SOURCE = """
    #include <stdint.h>
    void wide(const int8_t* x, int8_t* out, int64_t n) { for (int64_t i = 0; i < n; i++) out[i] = x[i] > 0 ? x[i] : 0; }
    void wrapped(const int8_t* x, int8_t* out, int64_t n) {
        for (int64_t i = 0; i < n; i++) out[i] = x[i & INT32_MAX] > 0 ? x[i & INT32_MAX] : 0;
    }
"""
TRITON_SOURCE = """
    import torch, triton, triton.language as tl

    @triton.jit
    def kernel(x, out, n, OFFSET: tl.constexpr, BLOCK: tl.constexpr):
        at = tl.program_id(0).to(OFFSET) * BLOCK + tl.arange(0, BLOCK)
        tl.store(out + at, tl.maximum(tl.load(x + at, at < n), 0), at < n)

    def relu(x, bits):
        out, block = torch.empty_like(x), 2**12
        kernel[(triton.cdiv(len(x), block),)](x, out, len(x), getattr(tl, f"int{bits}"), block)
        return out
"""


@pytest.mark.parametrize(("function", "code"), [("wide", 0), ("wrapped", 1)])
def test_a_c_kernel_is_judged_past_the_last_32_bit_offset(function, code, make_suite, run_optest, tmp_path):
    kernel = f"      c: {{forward: '{function}(x, out, N)', source: relu.c, flags: -O3}}"
    make_suite({"specs/op.yaml": SPEC + kernel, "relu.c": C_SOURCE})
    finished = run_optest("run", "--backend=c", "--device=cpu", "--huge", env={"XDG_CACHE_HOME": str(tmp_path)})
    assert (finished.code, len(finished.results)) == (code, 1), finished.output
    if code:
        assert "the first 2,147,483,6" in finished.output
        assert "--huge" in finished.output
    else:
        assert finished.results[0]["judged"] > 2**31


@pytest.mark.gpu
@pytest.mark.parametrize(("bits", "code"), [(32, 1), (64, 0)])
def test_a_triton_kernel_needs_64_bit_offsets(bits, code, make_suite, run_optest):
    make_suite({"specs/op.yaml": f"{SPEC}      torch: mine.relu(x, {bits})", "mine.py": TRITON_SOURCE})
    finished = run_optest("run", "--device=cuda", "--huge")
    assert (finished.code, len(finished.results)) == (code, 1), finished.output


@pytest.mark.parametrize(("amount", "status"), [("2147483648", "skipped"), ("18446744071562067968", "failed")])
def test_a_lack_of_memory_is_no_verdict_unless_the_size_is_absurd(amount, status, make_suite, run_optest):
    pytest.importorskip("torch")
    source = f'def relu(x):\n    raise RuntimeError("can\'t allocate memory: you tried to allocate {amount} bytes")'
    make_suite({"specs/op.yaml": f"{SPEC}      torch: mine.relu(x)", "mine.py": source})
    assert [each["status"] for each in run_optest("run", "--device=cpu", "--huge").results] == [status]
