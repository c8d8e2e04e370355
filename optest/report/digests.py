"""Digests of files and installed packages, in a part that holds on every machine and a part that holds on one."""

import hashlib
import json
import os
import re
import struct
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from optest.ops.specs.folders import yaml_files
from optest.report.sources import installed_package

# A larger file stands by its size and time.
_MOST_BYTES, _MOST_SYSTEM_BYTES, _MOST_KERNEL_BYTES = 2**27, 2**20, 2**30
_LOADED_SECTION, _NOTE, _NO_BITS = 2, 7, 8  # ELF's SHF_ALLOC, SHT_NOTE and SHT_NOBITS


class Digest(NamedTuple):
    portable: str = ""
    local: str = ""  # of what is compiled or installed, which two machines may do differently


ABSENT = Digest("absent")
_RELEASE, _STAMP = "version ", "stamp "


def digest(parts: Iterable[str]) -> str:
    return hashlib.sha256(ascii(sorted(parts)).encode()).hexdigest()[:12]


def _hashed(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


def of_file(path: Path, system: bool = False) -> Digest:
    """Of a folder, only which YAML files it has. A file of the `system` may differ between machines."""
    try:
        if path.is_dir():
            return Digest(digest(each.relative_to(path).as_posix() for each in yaml_files(path)))
        if not path.is_file():
            return ABSENT
        is_kernel = ".so" in path.suffixes and not installed_package(path)
        most = _MOST_SYSTEM_BYTES if system else _MOST_KERNEL_BYTES if is_kernel else _MOST_BYTES
        if (status := path.stat()).st_size > most:
            return Digest(local=_STAMP + _hashed(f"{status.st_size} {status.st_mtime_ns}".encode()))
        content = path.read_bytes()
    except OSError:
        return ABSENT
    if content.startswith((b"\x7fELF", b"!<arch>\n", b"!<thin>\n")) or system:
        return Digest(local=_hashed(b"".join(_machine_code(content))))
    if path.name == "pyproject.toml":
        return _of_settings(content)
    return Digest(_hashed(content if b"\0" in content else content.replace(b"\r\n", b"\n")))


def _of_settings(content: bytes) -> Digest:
    """The gate reads the ceilings for itself, so they may change after a run."""
    with suppress(ValueError, AttributeError, RecursionError):
        table = tomllib.loads(content.decode("utf-8-sig")).get("tool", {}).get("optest", {})
        settings = [repr(each) for each in table.items() if each[0] != "ceilings"]
        return Digest(digest(settings)) if settings else ABSENT
    return Digest(_hashed(content))


def _machine_code(content: bytes) -> list[bytes]:
    """Without the debug information and build id, which differ between two builds of the same code."""
    with suppress(struct.error, ValueError, IndexError):
        if content.startswith(b"!<arch>\n"):
            return [part for member in _members(content) for part in _machine_code(member)]
        if content.startswith(b"\x7fELF\x02\x01"):
            return list(_sections(content)) or [content]
    return [content]


def _members(archive: bytes) -> Iterator[bytes]:
    at = 8
    while at < len(archive):
        size = abs(int(archive[at + 48 : at + 58]))
        if archive[at : at + 2] != b"/ ":  # the index holds offsets
            yield archive[at + 60 : at + 60 + size]
        at += 60 + size + size % 2


def _sections(elf: bytes) -> Iterator[bytes]:
    (table,), (width, count, labels) = struct.unpack_from("<Q", elf, 40), struct.unpack_from("<3H", elf, 58)
    headers = [struct.unpack_from("<IIQQQQ", elf, table + number * width) for number in range(count)]
    is_object = elf[16] == 1  # which also needs its symbols and relocations
    for name, kind, flags, _, start, size in headers:
        label = elf[headers[labels][4] + name :][:16]
        if kind not in (_NOTE, _NO_BITS) and (flags & _LOADED_SECTION or (is_object and b".debug" not in label)):
            yield elf[start : start + size]


def of_package(path: Path) -> Digest:
    """Of a folder or file directly in site-packages."""
    if not path.exists():
        return ABSENT
    files = _files(path) if path.is_dir() else [str(path)]
    owners = [folder for folder, names in _distributions(path.parent).items() if path.name in names]
    if not owners or not all(map(_is_release, owners)):
        each = [(os.path.relpath(file, path), of_file(Path(file))) for file in files]
        return Digest(*(digest(name + found[part] for name, found in each if found[part]) for part in (0, 1)))
    # A release may hold gigabytes. Its RECORD has their hashes, so only what was edited since is read.
    records = [folder / "RECORD" for folder in owners]
    installed = max(record.stat().st_mtime_ns for record in records)
    listed = (line for record in records for line in _text(record).splitlines() if line.startswith(path.name))
    edited = (str(of_file(Path(file))) for file in files if os.lstat(file).st_mtime_ns > installed)
    versions = sorted({folder.stem.partition("-")[2] for folder in owners})
    return Digest(_RELEASE + ", ".join(versions), digest([*listed, *edited, str(len(files))]))


def is_of_release(found: Digest) -> bool:
    return found.portable.startswith(_RELEASE)


def is_stamp(found: Digest) -> bool:
    return found.local.startswith(_STAMP)


def _files(package: Path) -> list[str]:
    walked = (each for each in os.walk(package) if "__pycache__" not in each[0])
    return [os.path.join(folder, name) for folder, _, names in walked for name in names]


def _text(path: Path) -> str:
    with suppress(OSError):
        return path.read_text(encoding="utf-8", errors="replace")
    return ""


def _distributions(site: Path) -> dict[Path, set[str]]:
    """What each has put at the top of site-packages."""
    return {each.parent: _top_names(each, each.stat().st_mtime_ns) for each in site.glob("*.dist-info/RECORD")}


@cache
def _top_names(record: Path, changed_at: int) -> set[str]:
    return set(re.findall(r"\n([^/,\n]+)", f"\n{_text(record)}"))


def _is_release(distribution: Path) -> bool:
    """What pip built from a folder or a repository is the user's own code, whose version says little (PEP 610)."""
    with suppress(ValueError, TypeError):
        own = {"dir_info", "vcs_info"} & set(json.loads(_text(distribution / "direct_url.json")))
        return not own or _text(distribution / "INSTALLER").strip() == "conda"
    return True
