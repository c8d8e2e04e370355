"""Builds paddle_operators.cc as it is imported, which optest does before any case's clock starts."""

import fcntl
import hashlib
from pathlib import Path

import paddle
from paddle.utils import cpp_extension

_SOURCE = Path(__file__).with_suffix(".cc")
# Paddle would not notice a changed header or a new version of itself, so the folder's name does.
_INGREDIENTS = _SOURCE.read_bytes() + _SOURCE.with_name("relu.h").read_bytes() + paddle.__version__.encode()
_BUILD = Path(cpp_extension.get_build_directory(), f"example-{hashlib.sha256(_INGREDIENTS).hexdigest()[:12]}")

_BUILD.mkdir(parents=True, exist_ok=True)
with open(_BUILD / "lock", "w") as _lock:
    fcntl.flock(_lock, fcntl.LOCK_EX)  # with `pytest -n`, several processes get here at once
    _module = cpp_extension.load("example_operators", [str(_SOURCE)], build_directory=str(_BUILD))

relu = _module.example_relu
linear = _module.example_linear
