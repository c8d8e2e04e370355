"""Reading a text file, and writing one so that it is either whole or untouched."""

import errno
import gzip
import os
import stat
import uuid
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO, cast

from optest.errors import OptestError, Place

_GZIP = ".gz"
_ACL = "system.posix_acl_access"


def read_text(path: Path) -> str:
    """The file's text, or an error that names the line where it stops being UTF-8."""
    try:
        return decoded(path.read_bytes(), str(path))
    except OSError as error:
        raise Place(str(path)).error(f"cannot read it: {error.strerror}") from None


def decoded(data: bytes, file: str, first_line: int = 1) -> str:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line, cause = error.object.count(b"\n", 0, error.start), error.reason
    else:
        if "\0" not in text:  # UTF-16 without a byte order mark decodes, to nonsense
            return text
        line, cause = text.count("\n", 0, text.index("\0")), "zero byte"
    raise Place(file, first_line + line).error(f"this is not UTF-8 text ({cause}); save the file as UTF-8")


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    """For reading, through gzip if its name says so. Any trouble is an OSError."""
    try:
        with (gzip.open if path.suffix == _GZIP else open)(path, "rb") as file:
            yield cast(BinaryIO, file)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise OSError(errno.EIO, f"it is not whole gzip data, although its name ends in {_GZIP}") from None


def write_atomically(path: Path, text: str) -> None:
    write_pieces(path, [text])


def write_pieces(path: Path, pieces: Iterable[str]) -> None:
    """As `write_atomically`, for a text that is too long to hold. A file keeps its mode, and a link stays a link."""
    try:
        if is_stream(path):
            with path.open("a", encoding="utf-8", errors="backslashreplace") as file:
                file.writelines(pieces)
        else:
            _require_unprotected(path)
            _replace(Path(os.path.realpath(path)), pieces, path.suffix == _GZIP)
    except OSError as error:
        raise OptestError(f"cannot write {path}: {error.strerror}") from None


def _replace(path: Path, pieces: Iterable[str], is_compressed: bool) -> None:
    scratch = path.with_name(f".{uuid.uuid4().hex}.tmp")
    # The file that it replaces may be private, so the new one is until it has that one's rights.
    descriptor = os.open(scratch, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if os.path.lexists(path) else 0o666)
    try:
        with open(descriptor, "wb") as file:
            with gzip.GzipFile("", "wb", 6, file, mtime=0) if is_compressed else nullcontext(file) as target:
                target.writelines(each.encode(errors="backslashreplace") for each in pieces)
            file.flush()
            copy_rights(path, descriptor)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def copy_rights(source: Path, descriptor: int) -> None:
    """Give an open file the mode of `source`, if that exists, and as far as we may its owner, group and ACL."""
    try:
        status = source.stat()
    except FileNotFoundError:
        return
    for owner in (-1, status.st_uid):  # the group is allowed where the owner is not
        with suppress(OSError):
            os.fchown(descriptor, owner, status.st_gid)
    with suppress(OSError):
        os.removexattr(descriptor, _ACL)  # from the folder's default
    with suppress(OSError):
        os.setxattr(descriptor, _ACL, os.getxattr(source, _ACL))
    mode = stat.S_IMODE(status.st_mode)
    if os.fstat(descriptor).st_gid != status.st_gid:  # another group gets only what everybody had
        mode &= ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3
    with suppress(PermissionError):  # a file system without modes
        os.fchmod(descriptor, mode)


def require_writable(path: Path) -> None:
    """Refuse now what would otherwise fail after the whole run."""
    if os.path.isdir(path):
        raise OptestError(f"cannot write {path}: it is a folder")
    if not os.path.isdir(path.parent):
        raise OptestError(f"cannot write {path}: there is no folder {path.parent}")
    # A plain file is replaced, which takes the right to write in its folder.
    if not os.access(path if is_stream(path) else Path(os.path.realpath(path)).parent, os.W_OK):
        raise OptestError(f"cannot write {path}: permission denied")
    _require_unprotected(path)


def _require_unprotected(path: Path) -> None:
    # Renaming ignores the file's own mode, and so does root.
    if os.path.isfile(path) and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise OptestError(f"cannot write {path}: it is read-only")


def is_stream(path: Path) -> bool:
    """What must not be replaced: a pipe, a device, or the log that /dev/stdout leads to."""
    return os.path.exists(path) and (not path.is_file() or path.parent in (Path("/dev"), Path("/dev/fd")))
