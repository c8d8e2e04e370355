from pathlib import Path

import pytest


def test_the_same_kernel_is_bit_identical(project):
    code, output = project.command("diff", "results.json", project.run(to="after.json"))
    assert (code, " 0 moved, 0 changed status; nothing got worse" in output) == (0, True)


@pytest.mark.parametrize(
    ("kernel", "message"),
    [
        ("(np.exp(x.astype(float)) * (1 + 3e-7)).astype(dtype)", "the typical forward error grew"),
        ("np.exp(x) * (1 + (N == 7))", "passed to failed (worse)"),
    ],
)
def test_another_kernel_is_paired_with_the_first_and_may_not_be_worse(project, kernel, message):
    after = project.run("exp", "--backend", "numpy", "--kernel", kernel, to="after.json")
    code, output = project.command("diff", "results.json", after)
    assert (code, message in output) == (1, True), output
    assert project.command("diff", after, "results.json")[0] == 0


def test_missing_cases_are_worse_and_other_inputs_are_no_comparison(project):
    assert project.command("diff", "results.json", project.run("--dtype", "half", to="after.json"))[0] == 1
    assert project.command("diff", "results.json", project.run("--seed", 1, to="after.json"))[0] == 2


def test_exhaustive_runs_are_compared_by_their_bits_and_worst_errors(project):
    flags, loose = ("--exhaustive", "--dtype", "float16"), "{rtol: 0.01, atol: 0.01, reason: it is fast}"
    before = project.run(*flags, to="before.json")
    project.spec(tolerance=loose)
    code, output = project.command("diff", before, project.run(*flags, to="after.json"))
    assert (code, "1 bit-identical" in output) == (0, True), output
    project.spec(tolerance=loose, kernels="{numpy: (np.exp(x.astype(float)) * 1.005).astype(dtype)}")
    code, output = project.command("diff", before, project.run(*flags, to="after.json"))
    assert (code, "1 moved" in output, "the worst forward error grew" in output) == (1, True, True), output


def test_results_whose_name_ends_in_gz_are_compressed_and_serve_as_any_others(project):
    packed, plain = project.run(to="after.json.gz"), project.run(to="after.json")
    assert project.command("diff", plain, packed) == project.command("diff", plain, plain)
    assert project.command("gate", project.run("--resume", to="after.json.gz"), "--update")[0] == 0
    assert 4 * Path(packed).stat().st_size < Path(plain).stat().st_size
    Path(packed).write_bytes(Path(packed).read_bytes()[:-50])
    code, output = project.command("diff", plain, packed)
    assert (code, "not whole gzip data" in output) == (2, True)
