"""What git knows of a file. Without git, or outside a repository, every answer is no."""

import subprocess
from contextlib import suppress
from pathlib import Path


def _status(root: Path, *arguments: str) -> int | None:
    with suppress(OSError, ValueError):
        return subprocess.run(["git", *arguments], cwd=root, capture_output=True).returncode
    return None


def is_repository(root: Path) -> bool:
    return _status(root, "rev-parse", "--show-toplevel") == 0


def is_ignored(path: Path, root: Path) -> bool:
    return _status(root, "check-ignore", "-q", "--", str(path)) == 0


def is_tracked(path: Path, root: Path) -> bool:
    return _status(root, "--literal-pathspecs", "ls-files", "--error-unmatch", "--", str(path)) == 0


def is_modified(path: Path, root: Path) -> bool:
    return _status(root, "--literal-pathspecs", "--no-optional-locks", "diff", "--quiet", "--", str(path)) == 1
