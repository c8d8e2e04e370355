"""A kernel may print, fork, compile or hang as it likes."""

import os

import pytest

from optest.backends.isolation.printed import Printed

SPEC = """
inputs:
  x: {shape: [N]}
dtypes: [float32]
reference: x
cases: [{N: 701}, {N: 702}, {N: 703}]
kernels:
  numpy: {forward: mine.copy(x), where: "700 < N < 704 and values == 'normal'"}
"""
ABORT = """\
terminate called after throwing an instance of 'c10::AcceleratorError'
  what():  CUDA error: an illegal memory access was encountered
For debugging consider passing CUDA_LAUNCH_BLOCKING=1
Exception raised from c10_cuda_check_implementation at CUDAException.cpp:44 (most recent call first):
frame #0: c10::Error::Error(c10::SourceLocation, std::string) + 0x80 (0x7f00 in libc10.so)
frame #1: <unknown function> + 0x111c7 (0x7f01 in libc10_cuda.so)
frame #2: python() [0x55d1]
frame #3: _PyEval_EvalFrameDefault + 0x10 (0x55d2 in python)
<omitting python frames>
Fatal Python error: Aborted

Stack (most recent call first):
  File "/project/mine.py", line 7 in relu
"""


@pytest.fixture
def run_kernel(numpy_suite, run_optest):
    def run(statement, **files):
        kernel = (
            f"import os, time\ncalls = []\ndef copy(x):\n    calls.append(x)\n    {statement}\n    return x.copy()\n"
        )
        numpy_suite({"specs/copy.yaml": SPEC, "mine.py": kernel, **files})
        finished = run_optest("run", "--check", "forward", "--timeout", "0.5")
        return [each["status"] for each in finished.results], finished

    return run


def test_a_forked_child_that_returns_ends_there(run_kernel):
    assert run_kernel("os.fork() and os.wait()")[0] == ["passed"] * 3


def test_a_kernel_that_prints_for_ever_leaves_a_short_message(run_kernel):
    statuses, finished = run_kernel("while len(x) == 702: print('again' * 999)")
    assert (statuses, len(finished.results[1]["message"]) < 2000) == (["passed", "timeout", "passed"], True)


def test_a_first_call_may_build_for_longer_than_the_timeout(run_kernel):
    assert run_kernel("time.sleep(1.5 * (len(calls) == 1))")[0] == ["passed"] * 3


def test_it_may_build_again_in_the_process_that_follows_a_crash(run_kernel):
    statuses, _ = run_kernel("time.sleep(1.5 * (len(calls) == 1)); len(x) == 702 and os.abort()")
    assert statuses == ["passed", "crashed", "passed"]


def test_a_kernel_that_is_slow_in_its_first_call_and_stays_so_times_out(run_kernel):
    assert run_kernel("time.sleep(1.5 * (len(x) == 701))")[0] == ["timeout", "passed", "passed"]


def test_the_time_in_a_compiler_does_not_count(run_kernel):
    compiler = {"vendored/triton/compiler/compiler.py": "import time\ndef compile():\n    time.sleep(2)\n"}
    call = "from vendored.triton.compiler.compiler import compile; len(x) == 702 and compile()"
    assert run_kernel(call, **compiler)[0] == ["passed"] * 3


def test_an_abort_shows_its_cause_and_not_its_native_frames():
    printed = Printed()
    os.write(printed.writer, f"chatter\n{ABORT}".encode())
    printed.start()
    words, frame = printed.last_words()
    assert words.splitlines()[1:] == [line.strip() for line in ABORT.splitlines()[:2]]
    assert frame == 'File "/project/mine.py", line 7 in relu'
