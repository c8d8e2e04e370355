"""Keeping a `torch.compile` kernel compiled, whatever cases came before.

A user's model meets a few shapes. The cases are hundreds, and dynamo would give up on them and run eager code.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from torch._C._dynamo import eval_frame


def _compiler() -> Any:
    """None until a kernel has imported dynamo, which takes a second."""
    return sys.modules.get("torch._dynamo.convert_frame")


@contextmanager
def unlimited_recompiles() -> Iterator[None]:
    """Dynamo's settings would not do, as a kernel can set its own."""
    if not (compiler := _compiler()):
        yield
        return
    limited, compiler.exceeds_recompile_limit = compiler.exceeds_recompile_limit, lambda *_: (False, "")
    try:
        # Or it would miss that a parameter has begun to require a gradient.
        with compiler.config.patch(skip_tensor_guards_with_matching_dict_tags=False):
            yield
    finally:
        compiler.exceeds_recompile_limit = limited


def retry_skipped_frames() -> None:
    """Dynamo skips a function for good once a call gave it nothing to compile, as an early return does."""
    default = eval_frame._FrameAction.DEFAULT
    for seen in compiler.input_codes.seen if (compiler := _compiler()) else ():
        if code := seen():
            eval_frame.set_code_exec_strategy(code, eval_frame._FrameExecStrategy(default, default))
