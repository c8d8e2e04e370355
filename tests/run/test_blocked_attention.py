"""A spec with dims, made inputs, ignored elements and its own backward, against a kernel that stores probabilities."""

import shutil
from pathlib import Path

import pytest

SUITE = Path(__file__).with_name("blocked_attention")
SMALL = "B * H * G * S < 70 and S < 20"
CHECKS = ("forward", "special_values", "zero_size", "layout", "gradient")
RUN = ("-m", "optest", "run", "--dtype", "bfloat16")


@pytest.fixture
def edited(tmp_path):
    def edit(file="my_kernels.py", old="", new=""):
        shutil.copytree(SUITE, tmp_path, dirs_exist_ok=True)
        text = (tmp_path / file).read_text()
        assert old in text
        (tmp_path / file).write_text(text.replace(old, new))

    return edit


def test_it_passes_without_a_tolerance(edited, run_optest):
    edited()
    finished = run_optest("run", "--dtype", "bfloat16", "--where", SMALL, "--check", ",".join(CHECKS))
    assert finished.code == 0, finished.output
    assert {each["check"] for each in finished.results} == set(CHECKS)


@pytest.mark.gpu
def test_every_case_passes_on_a_gpu(edited, run_optest):
    edited()
    finished = run_optest("run", "-n", "6")
    assert finished.code == 0, finished.output


def test_a_gradient_of_nothing_but_ignored_outputs_is_skipped(edited, run_python):
    edited("reference/attention.py", "np.arange(longest) >= lengths", "np.arange(longest) > -lengths")
    finished = run_python(*RUN, "--check", "gradient", "--case", "3x5x4x64-normal-grad")
    assert (finished.code, "1 case: 1 skipped" in finished.output) == (2, True), finished.output


def test_without_the_mark_the_failure_points_to_rounded_intermediates(edited, run_python):
    edited("reference/attention.py", "stored(weights)", "weights")
    finished = run_python(*RUN, "--check", "forward", "--case", "3x5x4x64-normal")
    assert finished.code == 1
    assert "look for a rounded intermediate" in finished.output


@pytest.mark.parametrize(
    ("old", "new", "subject"),
    [
        ("grad_logits @ keys * scale", "grad_logits @ keys * scale * 1.02", "grad_q"),
        ("(grad @ values.mT - shared)", "(grad @ values.mT)", "grad_q"),
        (".unflatten(1, groups).sum(2)", ".unflatten(1, groups)[:, :, 0]", "grad_k"),
    ],
    ids=["2_percent", "missing_term", "one_head_of_each_group"],
)
def test_a_wrong_backward_fails(old, new, subject, edited, run_python):
    edited("my_kernels.py", old, new)
    finished = run_python(*RUN, "--check", "gradient", "--where", SMALL, "-x")
    assert finished.code == 1, finished.output
    assert subject in finished.output
