"""The pytest entry point. It loads the engine only where a run takes in a suite."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

_SUITES = "optest-suites"


def pytest_addoption(parser: pytest.Parser) -> None:
    flag = parser.getgroup("optest").addoption
    flag("--optest-backend", action="append", default=[], metavar="NAME", help="default: torch; may be repeated")
    flag("--optest-device", metavar="cpu|cuda", help="default: the GPU, if there is one")
    flag("--optest-seed", type=int, metavar="N")
    flag("--optest-json", type=Path, metavar="FILE", help="write every case's result here")
    flag("--optest-level", choices=("quick", "full"), help="quick is a part of the cases (default: full)")
    flag("--optest-shard", metavar="I/N", help="run the Ith of N parts, counting from 1")
    flag(
        "--optest-resume", action="store_true", help="keep the results that --optest-json's file has, and run the rest"
    )
    flag("--optest-no-known", action="store_true", help="ignore the known issues")
    flag("--optest-in-process", action="store_true", help="run kernels in pytest's process, for a debugger")


def _is_suite(folder: Path) -> bool:
    settings = folder / "pyproject.toml"
    if not (folder / "specs").is_dir() or not settings.is_file():
        return False
    # Not parsed: a broken file must be reported where it is a suite's, and ignored where it is not.
    text = settings.read_text(encoding="utf-8-sig", errors="replace")
    return bool(re.search(r"""(?m)^[ \t]*\[[ \t]*tool[ \t]*\.[ \t"']*optest[ \t"']*\]""", text))


def pytest_configure(config: pytest.Config) -> None:
    here = config.invocation_params.dir
    if config.args_source != pytest.Config.ArgsSource.ARGS and _is_suite(here):
        # `testpaths` may name only the hand-written tests.
        tests = here / "generated_tests"
        if not any(tests.is_relative_to(here / argument) for argument in config.args):
            config.args.append(str(tests))
    roots: dict[Path, None] = {}
    for argument in config.args:
        path = (here / argument.partition("::")[0]).resolve()
        root = next((folder for folder in (path, *path.parents) if _is_suite(folder)), None)
        if root and (path == root or path.is_relative_to(root / "generated_tests")):
            roots[root] = None
    if roots:
        from optest.doors.pytest_suites import SuiteRun

        config.addinivalue_line("python_files", "generated_tests/test_*.py")  # whatever the project's own pattern
        config.pluginmanager.register(SuiteRun(config, list(roots)), _SUITES)
    elif flag := next((name for name in ("json", "shard") if config.getoption(f"optest_{name}")), None):
        raise pytest.UsageError(f"--optest-{flag}: this run takes in no folder with specs/ and [tool.optest]")


@pytest.fixture
def optest_cases(request: pytest.FixtureRequest) -> Iterator[Callable[[str, str, str, str], None]]:
    """For generated tests: runs the cases of one op, kernel, dtype and check."""
    folder = request.path.resolve().parent
    run = request.config.pluginmanager.get_plugin(_SUITES)
    if run is None or folder != run.folder:
        cause = "name that folder to pytest, or run pytest there; its pyproject.toml needs [tool.optest]"
        pytest.fail(f"optest: these tests belong to the suite in {folder.parent}: {cause}", pytrace=False)
    yield from run.serve(request.node)
