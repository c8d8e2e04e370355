"""A run that failed nothing passes only if it judged what it was asked to."""

import pytest

SPEC = "dims: {N: {max: 5}}\ninputs: {x: {shape: [N]}}\ndtypes: [float32]\nreference: x\nkernels: {numpy: %s}\n"
GOOD = SPEC % "x.copy()"
IGNORED = GOOD + "outputs: {out: {ignore: 'np.ones(x.shape, bool)'}}"
CASELESS = SPEC % "{forward: x.copy(), where: ndim == 2}"
PYTEST = ("-m", "pytest", "-q", "-p", "no:cacheprovider", "-p", "no:hypothesispytest")


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        (IGNORED, "bad float32 (numpy) passed only on empty tensors"),
        (SPEC % "{forward: x.copy(), where: size == 0}", "passed only on empty tensors"),
        (SPEC % "1 // 0" + "raises: N >= 0", "or calls that must raise"),
        (CASELESS, "bad has no case"),
    ],
    ids=["ignored", "empty", "raises", "caseless"],
)
def test_a_sound_op_does_not_carry_one_that_was_not_judged(numpy_suite, run_optest, run_python, spec, cause):
    numpy_suite({"specs/good.yaml": GOOD, "specs/bad.yaml": spec})
    files = [f"generated_tests/test_{op}.py" for op in ("good", "bad")]
    for run in (run_optest("run", "good", "bad", "--json", "out.json"), run_python(*PYTEST, *files)):
        assert (run.code, cause in run.output) == (2, True), run.output
    assert run_optest("gate", "out.json", "--update").code == 1


def test_empty_cases_may_be_asked_for(numpy_suite, run_optest, run_python):
    numpy_suite({"specs/bad.yaml": IGNORED})
    assert run_optest("run", "bad", "--check", "zero_size").code == run_python(*PYTEST, "-k", "zero_size").code == 0


def test_a_shard_answers_for_a_named_op_only_if_no_shard_has_it(numpy_suite, run_optest):
    numpy_suite({"specs/good.yaml": GOOD, "specs/twin.yaml": GOOD, "specs/bad.yaml": CASELESS})
    flags = ("--check=forward", "--shard=1/2")
    assert run_optest("run", "good", "twin", *flags).code == 0
    assert "bad has no case" in run_optest("run", "good", "twin", "bad", "--shard=1/2").output


def test_the_summary_says_whose_kernel_was_judged(numpy_suite, run_optest, run_python):
    numpy_suite({"specs/good.yaml": GOOD})
    for run in (run_optest("run"), run_python(*PYTEST)):
        assert "Judged the kernel numpy of the suite in this folder, on cpu\n" in run.output
    output = run_optest("run", "abs", "--kernel", "np.abs(x)", "--dtype=float32", "--check=zero_size").output
    assert "Judged your kernel expression by the spec of the built-in library, on cpu\n" in output
