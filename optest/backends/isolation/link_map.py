"""The names by which the dynamic linker loaded this process's libraries. /proc has them with their links resolved."""

import ctypes
import os

_RTLD_DI_LINKMAP = 2


class _Link(ctypes.Structure):
    """The start of `struct link_map` in <link.h>."""

    _fields_ = (
        ("address", ctypes.c_void_p),
        ("name", ctypes.c_char_p),
        ("dynamic", ctypes.c_void_p),
        ("next", ctypes.c_void_p),
    )


def library_names() -> list[str]:
    # dl_iterate_phdr would call Python with the linker's lock held, and could deadlock with another thread's import.
    process, first = ctypes.pythonapi, ctypes.c_void_p()
    if hasattr(process, "dlinfo"):
        process.dlinfo(ctypes.c_void_p(process._handle), _RTLD_DI_LINKMAP, ctypes.byref(first))
    names, at = [], first.value
    while at:
        link = _Link.from_address(at)
        names.append(os.fsdecode(link.name or b""))
        at = link.next
    return [name for name in names if "/" in name]
