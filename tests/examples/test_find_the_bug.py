"""docs/walkthrough.md is true: its listings are the example's, and its commands print what it shows."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BLOCKS = re.findall(r"```(\w*)\n(.*?)```", (ROOT / "docs/walkthrough.md").read_text(), re.DOTALL)


@pytest.fixture
def copy(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    ignored = shutil.ignore_patterns(".*", "generated_tests")
    return shutil.copytree(ROOT / "examples/find_the_bug", tmp_path / "example", ignore=ignored)


def test_the_page_leads_from_the_failure_to_the_fix(copy, run_optest):
    source, codes = copy / "softmax.c", []
    for language, text in BLOCKS:
        lines = text.splitlines()
        if language == "c":
            assert all(line in source.read_text() for line in lines)
        elif language == "yaml":
            assert text == (copy / "specs/softmax.yaml").read_text()
        elif language == "diff":
            source.write_text(source.read_text().replace(*(line[1:] for line in lines)))
        elif language == "console":
            finished = run_optest(*shlex.split(lines[0].removeprefix("$ optest")), cwd=copy)
            codes.append(finished.code)
            for line in lines[1:]:
                pattern = ".*".join(map(re.escape, line.split("...")))
                assert re.search(f"^{pattern}$", finished.output, re.MULTILINE), f"{line}\n{finished.output}"
    assert codes == [1, 0, 1, 1, 0]


def test_plain_pytest_shows_the_failure(copy, run_python):
    finished = run_python("-m", "pytest", "-x", cwd=copy)
    assert finished.code == 1, finished.output
    assert "wrong, with NaN or infinity on one side" in finished.output
