"""--sanitize against a mock driver and a mock compute-sanitizer. The real ones are in examples/test_relu_cuda.py."""

import pytest

from optest.backends import cuda_toolkit
from optest.backends.isolation.sanitized import find_sanitizer
from optest.backends.isolation.sanitizer_log import read_log
from optest.errors import UnavailableError

SPEC = """
inputs:
  x: {shape: [N]}
dtypes: [float32]
reference: np.maximum(x, 0)
cases: [{N: 701}, {N: 702}, {N: 703}, {N: 704}, {N: 705}]
kernels:
  c:
    source: relu.c
    flags: ["DRIVER"]
    device: cuda
    forward: relu(x, out, N)
    where: 700 < N < 706 and values == 'normal' and check in ('forward', 'zero_size')
"""
SOURCE = """
#include <stdlib.h>
void mock_read(const float*), mock_race(void);
int mock_under(const char*);
void relu(const float* x, float* out, long n) {
    BUG;
    for (long i = 0; i < n; i++) out[i] = x[i] < 0 ? 0 : x[i];
}
"""


@pytest.fixture
def sanitize(cuda_mocks, mock_driver, make_suite, run_optest, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(cuda_mocks), prepend=":")
    monkeypatch.setenv("MOCK_CALLS", str(tmp_path / "calls"))

    def run(bug, *flags, **environment):
        make_suite({"specs/relu.yaml": SPEC.replace("DRIVER", str(mock_driver)), "relu.c": SOURCE.replace("BUG", bug)})
        return run_optest("run", "--sanitize", *flags, env=environment)

    return run


def by_length(finished):
    return {int(each["case"][:3]): each for each in finished.results}


def statuses(finished):
    return [each["status"] for _, each in sorted(by_length(finished).items())]


def test_each_sound_kernel_passes_with_one_process_for_each_tool(sanitize, make_suite, mock_driver, tmp_path):
    make_suite({"specs/twin.yaml": SPEC.replace("DRIVER", str(mock_driver)).replace("700 < N < 706", "N in (0, 701)")})
    finished = sanitize("if (n) { mock_read(x); mock_read(x + n - 1); }", "-n", "2")
    assert (finished.code, finished.statuses) == (0, {"passed"}), finished.output
    assert {(each["op"], each["check"]) for each in finished.results} == {
        ("relu", "forward"),
        ("twin", "forward"),
        ("twin", "zero_size"),
    }
    assert sorted((tmp_path / "calls").read_text().splitlines()) == sorted(
        ["memcheck 1", "initcheck 1", "racecheck 1"] * 2
    )


def test_each_tool_fails_the_case_that_drew_its_report(sanitize):
    finished = sanitize("if (n == 702) mock_read(x + n); if (n == 703) mock_read(out); if (n == 704) mock_race()")
    assert finished.code == 1, finished.output
    assert statuses(finished) == ["passed", "failed", "failed", "failed", "passed"]
    expected = {702: ("memcheck", "Invalid"), 703: ("initcheck", "Uninitialized"), 704: ("racecheck", "Race reported")}
    for length, (tool, words) in expected.items():
        result = by_length(finished)[length]
        [finding] = result["findings"]
        assert (finding["kind"], finding["tool"]) == ("sanitizer", tool)
        assert words in finding["reports"][0] and words in result["message"] and words in finished.output
        assert "relu.cu:" in result["message"]
    assert "--sanitize --dtype float32" in finished.output


def test_a_report_that_is_written_late_still_finds_its_case(sanitize):
    finished = sanitize("if (n == 702) mock_race()", MOCK_MODE="late")
    assert statuses(finished) == ["passed", "failed", "passed", "passed", "passed"], finished.output


def test_cases_that_a_tool_never_reached_do_not_pass(sanitize):
    finished = sanitize("mock_read(x - 1)")
    assert statuses(finished) == ["failed"] * 3 + ["skipped"] * 2, finished.output


def test_a_crash_or_a_hang_under_a_tool_costs_one_case(sanitize):
    bug = 'if (mock_under("initcheck")) { if (n == 702) abort(); while (n == 704); }'
    finished = sanitize(bug, "--timeout", "0.3")
    assert statuses(finished) == ["passed", "crashed", "passed", "skipped", "passed"], finished.output


@pytest.mark.parametrize(("mode", "words"), [("refusing", "Device not supported"), ("unfinished", "clean summary")])
def test_a_tool_that_did_not_work_gives_no_verdict(sanitize, mode, words):
    finished = sanitize("", MOCK_MODE=mode)
    assert (finished.code, finished.document) == (2, None), finished.output
    assert words in finished.output


def test_no_gpu_is_one_line(sanitize):
    finished = sanitize("", MOCK_NO_DEVICE="1")
    assert finished.code == 2
    [line] = finished.output.splitlines()
    assert "--sanitize needs a GPU" in line


def test_a_missing_sanitizer_is_named(monkeypatch):
    monkeypatch.setattr(cuda_toolkit.shutil, "which", lambda *_, **__: None)
    with pytest.raises(UnavailableError, match="needs compute-sanitizer"):
        find_sanitizer()


def test_the_log_tells_reports_from_chatter_and_complaints():
    log = read_log(
        "========= COMPUTE-SANITIZER\n"
        "========= Error: Race reported between Write access at k()+0x90\n"
        "what the kernel printed\n"
        "=========     and Read access at k()+0x100 [508 hazards]\n"
        "========= \n"
        "========= Warning: Maximum number of hazards reached.\n"
        "========= Internal Sanitizer Error: The Sanitizer didn't track the launch.\n"
        "========= Error: process didn't terminate successfully\n"
        "=========     The application may have hit an error\n"
        "========= RACECHECK SUMMARY: 1 hazard displayed (1 error, 0 warnings)\n"
    )
    assert log.reports == (
        "Error: Race reported between Write access at k()+0x90\n  and Read access at k()+0x100 [508 hazards]",
    )
    assert log.complaints == ("Internal Sanitizer Error: The Sanitizer didn't track the launch.",)
    assert log.count == 1
