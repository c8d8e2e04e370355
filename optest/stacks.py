"""Reading the stacks of threads that are running."""

import sys
import traceback
from types import FrameType

from optest.collector import without_collection


def stacks() -> dict[int, list[FrameType]]:
    """Each thread's frames, from the innermost.

    Making a frame object can start a collection, whose callbacks, such as JAX's, let the other thread run on.
    CPython 3.11 then reads a frame that is gone, and crashes.
    """
    with without_collection():
        return {
            thread: [frame for frame, _ in traceback.walk_stack(innermost)]
            for thread, innermost in sys._current_frames().items()
        }
