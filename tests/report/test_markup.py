import pytest

from optest.report.markup import add_to_job_summary, harmless, show

SPEC = "{dims: {N: [7]}, inputs: {x: {shape: [N]}}, dtypes: [float32], reference: x, kernels: {numpy: rude.f(x)}}"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("a\x1b[2J\x1b[31mb\x1b]0;title\x07c\x9b1md\x08\x00", "abcd"),
        ("a\n \t::error::b", "a\n \t: :error::b"),
        ("a\r::stop-commands::b", "a\n: :stop-commands::b"),
        (":\x1b[0m:::a", ": :::a"),
        ("a ##[error]b", "a ## [error]b"),
        ("at::Tensor\tµ", "at::Tensor\tµ"),
    ],
)
def test_text_cannot_command_a_terminal_or_a_workflow(capsys, text, shown):
    show([text])
    assert (capsys.readouterr().out, harmless(shown)) == (f"{shown}\n", shown)


def test_a_kernels_error_is_clean_in_the_results(numpy_suite, run_optest):
    numpy_suite({"specs/same.yaml": SPEC, "rude.py": r"def f(x): raise ValueError('a\n::error::b\x1b[2J')"})
    assert "a\n: :error::b\n" in run_optest("run", "--check=forward").results[0]["message"] + "\n"


def test_a_job_summary_stays_under_a_mebibyte_however_often_it_is_added_to(tmp_path, monkeypatch):
    path = tmp_path / "summary.md"
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(path))
    for _ in range(30):
        add_to_job_summary(["é" * 200] * 1000)
    assert 2**20 - 2000 < path.stat().st_size < 2**20
    assert set(path.read_text().splitlines()) == {"é" * 200, "", "The rest does not fit here. It is in the log."}
