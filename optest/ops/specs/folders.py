"""Listing the YAML files below a folder, through symbolic links, with none left out in silence."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path

from optest.errors import OptestError, Place

_YAML = (".yaml", ".yml")
_OTHER_FILES = (".json", ".md", ".py", ".txt")  # a broken link with such a name hides no spec


def yaml_files(folder: Path) -> list[Path]:
    """The YAML files below `folder`, without editors' hidden copies. A folder that is not there has none."""

    def refuse(error: OptestError) -> None:
        raise error

    return sorted(walk_yaml(folder, refuse))


def walk_yaml(folder: Path, on_error: Callable[[OptestError], None]) -> Iterator[Path]:
    """Each folder is read once, under its own name if it has one here, so links may form cycles."""
    waiting, seen = deque([folder] if os.path.lexists(folder) else []), set[tuple[int, int]]()
    while waiting:
        path = waiting.popleft()
        try:
            status = path.stat()
            if path.is_dir():
                if (status.st_dev, status.st_ino) not in seen:
                    seen.add((status.st_dev, status.st_ino))
                    entries = sorted(each for each in path.iterdir() if not each.name.startswith("."))
                    waiting.extendleft(each for each in entries if not os.path.islink(each))
                    waiting.extend(filter(os.path.islink, entries))
            elif path.suffix.lower() in _YAML and path.is_file():
                yield path
            elif path.suffix.lower() in _YAML:
                on_error(Place(str(path)).error("cannot read it: it is not a plain file"))
        except OSError as error:
            if path.suffix.lower() not in _OTHER_FILES:
                what = f"the link to {os.readlink(path)}" if os.path.islink(path) else "it"
                on_error(Place(str(path)).error(f"cannot read {what}: {error.strerror}"))
