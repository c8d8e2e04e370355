"""The pytest entry point. It loads the engine only where a run takes in a suite."""

import re
from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    flag = parser.getgroup("optest").addoption
    flag("--optest-backend", action="append", default=[], metavar="NAME", help="default: torch; may be repeated")
    flag("--optest-device", metavar="cpu|cuda", help="default: the GPU, if there is one")
    flag("--optest-seed", type=int, metavar="N")
    flag("--optest-json", type=Path, metavar="FILE", help="write every case's result here")
    flag("--optest-no-known", action="store_true", help="ignore the known issues")
    flag("--optest-in-process", action="store_true", help="run kernels in pytest's process, for a debugger")


def _is_suite(folder: Path) -> bool:
    settings = folder / "pyproject.toml"
    if not (folder / "specs").is_dir() or not settings.is_file():
        return False
    return bool(re.search(rb"(?m)^[\s\xef\xbb\xbf]*\[\s*tool\s*\.\s*optest\s*\]", settings.read_bytes()))


def pytest_configure(config: pytest.Config) -> None:
    here = config.invocation_params.dir
    if config.args_source != pytest.Config.ArgsSource.ARGS and _is_suite(here):
        # `testpaths` may name only the hand-written tests.
        tests = here / "generated_tests"
        if not any(tests.is_relative_to(here / argument) for argument in config.args):
            config.args.append(str(tests))
    roots = {}
    for argument in config.args:
        path = (here / argument.partition("::")[0]).resolve()
        root = next((folder for folder in (path, *path.parents) if _is_suite(folder)), None)
        if root and (path == root or path.is_relative_to(root / "generated_tests")):
            roots[root] = None
    if roots:
        from optest.doors.pytest_suites import SuiteRun

        config.pluginmanager.register(SuiteRun(config, list(roots)), "optest-suites")
