"""Whose code asked for an import or started a program."""

import os
import sys
from pathlib import Path

_OPTEST = str(Path(__file__).absolute().parents[2]) + os.sep
_STANDARD = os.path.dirname(os.__file__) + os.sep
_GO_BETWEENS = {"importlib", "pkgutil", "subprocess", "os", "asyncio"}
_LISTENERS = {__name__, "optest.backends.isolation.loaded_files", "optest.backends.isolation.import_search"}


def is_called_by_user() -> bool:
    """By a spec, or by code that is neither Python's, optest's nor an installed package's."""
    frame = sys._getframe()
    while True:
        name = str(frame.f_globals.get("__name__"))
        is_go_between = name in _LISTENERS or name.partition(".")[0] in _GO_BETWEENS or name.startswith("_frozen_")
        if not is_go_between or frame.f_back is None:
            break
        frame = frame.f_back
    file = frame.f_code.co_filename
    is_others = file.startswith((_OPTEST, _STANDARD, "<")) or "/site-packages/" in file or "/dist-packages/" in file
    return name == "optest.ops.imports" or not is_others
