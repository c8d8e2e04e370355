"""The files that a build reads, as its compiler, linker and build tool list them."""

import os
import re
import struct
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

# An audit event. Its argument is a file that decides a build, or that would if it existed.
BUILD_INPUT = "optest.build_input"
_FILE_OPTIONS = r"@|-T,?|--?(?:specs|script|version-script|dynamic-list|options-file|fplugin|fprofile-use)[=,]"
_NINJA_HEADER = 16  # bytes of signature and version


def normalized(path: Path) -> Path:
    """Without `..`, but with its links, as one may come to lead elsewhere."""
    return path.parent.resolve() / path.name if ".." in path.parts else path


def prerequisites(rules: str) -> Iterator[str]:
    """The words of the make rules that `cc -M` prints."""
    return (re.sub(r"\\([ #])|\$(\$)", r"\1\2", word) for word in re.findall(r"(?:\\ |\S)+", rules))


def traced(trace: str) -> Iterator[str]:
    """The files in the output of `ld --trace`. Some linkers print `-lm (PATH)`, `PATH(MEMBER)` or `(PATH)MEMBER`."""
    for line in trace.splitlines():
        yield from (line, line.rpartition("(")[0], *re.findall(r"\((.*)\)", line))


def named_by_flags(flags: Sequence[str]) -> Iterator[str]:
    """Response files and scripts, which neither the compiler nor the linker lists."""
    return iter(re.findall(rf"(?:^|,)(?:{_FILE_OPTIONS})([^,]+)", ",".join(flags).replace("-Xlinker,", "")))


def thin_members(archive: Path) -> list[Path]:
    """A thin archive holds only the names of its objects."""
    with archive.open("rb") as file:
        names = file.read() if file.read(8) == b"!<thin>\n" else b""
    return [archive.parent / os.fsdecode(name) for name in re.findall(rb"(?m)^([^\0\n]+)/$", names)]


def rivals(found: Sequence[Path], sources: Sequence[Path], flags: Sequence[str], root: Path) -> set[Path]:
    """Where a new file would be taken in place of a header or library that was found."""

    def values(option: str) -> list[str]:
        return re.findall(rf"(?:^|\0)(?:{option})\0?([^\0]+)", "\0".join(flags))

    folders = [*(each.parent for each in sources), *(root / each for each in values("-I|-iquote|-isystem"))]
    folders = [normalized(each / "any").parent for each in folders]
    headers = [
        (path.relative_to(home), at) for path in found for at, home in enumerate(folders) if home in path.parents
    ]
    libraries = [f"lib{name}.{suffix}" for name in values("-l") for suffix in ("so", "a")]
    return {
        *(earlier / name for name, at in headers for earlier in folders[:at]),
        *(root / folder / name for folder in values("-L") for name in libraries),
    }


def ninja_inputs(folder: str) -> list[str]:
    """The sources and headers of what ninja built in this folder, as it does for torch's extensions."""
    paths, at = [], _NINJA_HEADER
    with suppress(OSError, struct.error):
        log = Path(folder, ".ninja_deps").read_bytes()
        while at < len(log):
            # A record's top bit marks a list of numbers. Any other is a padded path and a checksum.
            is_list, size = divmod(struct.unpack_from("<I", log, at)[0], 2**31)
            paths += [] if is_list else [os.fsdecode(log[at + 4 : at + size].rstrip(b"\0"))]
            at += 4 + size
    return [os.path.join(folder, path) for path in paths if not path.endswith(".o")]
