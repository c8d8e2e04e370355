"""The project that a command runs in: its folder, its suite and its settings."""

from dataclasses import dataclass
from pathlib import Path

from optest.ops.specs.discovery import project_root
from optest.ops.specs.settings import Settings, read_settings
from optest.ops.specs.suites import Suite, library, open_suite


@dataclass(frozen=True)
class Project:
    root: Path  # holds specs/ or [tool.optest]; outside any project, it is the current folder
    suite: Suite  # the built-in library, if the project has no specs
    settings: Settings


def open_project(specs: Path | None = None) -> Project:
    """The project of `--specs`, or else the one that the current folder lies in."""
    suite = open_suite(specs)
    root = (project_root(Path.cwd()) or Path.cwd()) if suite == library() else suite.root
    return Project(root, suite, read_settings(suite.root))
