"""The files that a run judged, each with a digest and a name that can be found again in another checkout."""

import os
import platform
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from optest.report.digests import digest, of_file

# A file's name is its path from the root, or else one of these and its path from a folder on sys.path.
# Only a file of the system has an absolute path for its name.
PACKAGE, MODULE = "package:", "module:"
# These go with a path from the root at which something may appear: where an import looked, and a build tool's folder.
SEARCHED, MISSED, BUILT_IN = "searched:", "missed:", "built in:"
EDITED = "edited during the run"

File = Sequence[str]  # the two parts of a digest, and for a file outside the root its path
News = dict[str, File | None]  # None for a file that has turned out to be an output


@dataclass(frozen=True)
class Manifest:
    root: str  # the suite's folder, or where the library was run
    folder: str  # where the run was started
    machine: str
    files: Mapping[str, File] = field(default_factory=dict)
    named: Sequence[str] = ()  # the files that the specs lead to
    outputs: Sequence[str] = ()  # what the run wrote, and so does not depend on


@cache
def this_machine() -> str:
    # Hosted CI runners are copies of one image, and may differ in nothing but their boot.
    return this_boot() if os.environ.get("CI") else _identity("/etc/machine-id")


@cache
def this_boot() -> str:
    """Equal in the processes of one run that share a machine, whatever their environments say."""
    return _identity("/etc/machine-id", "/proc/sys/kernel/random/boot_id")


def _identity(*files: str) -> str:
    return digest([platform.node(), *(of_file(Path(each)).portable for each in files)])


def joined(earlier: File | None, later: File) -> File:
    """Two processes that loaded different contents leave a digest that no file has."""
    return later if earlier is None or not differ(earlier, later, same_machine=True) else [EDITED, *later[1:]]


def differ(first: File, second: File, same_machine: bool) -> bool:
    if not same_machine:
        return bool(first[0] and second[0]) and first[0] != second[0]
    return first[0] != second[0] or (bool(first[1] and second[1]) and first[1] != second[1])


def label(name: str) -> str:
    return name.replace(PACKAGE, "the installed package ").removeprefix(MODULE).replace(SEARCHED, "the module ")


def real(path: str) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))
