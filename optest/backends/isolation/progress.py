"""What a worker is doing, in memory that the engine can read while the worker is busy, or after it has died."""

import mmap
import os
import re
import threading
import time
from typing import get_args

from optest.backends.calls import Stage
from optest.stacks import stacks

TICK_SECONDS = 0.1
_STAGES: tuple[Stage, ...] = get_args(Stage)
# As FILE:FUNCTION. None of these is on the stack while a kernel merely runs.
_BUILDING = re.compile(
    r"/torch/_dynamo/(convert_frame|output_graph)\.py:"
    r"|/torch/_inductor/(compile_fx|codecache|async_compile|select_algorithm)\.py:"
    r"|/torch/_inductor/runtime/triton_heuristics\.py:.*(precompile|autotune|bench|tuning)"
    r"|/torch/(_dynamo|_inductor)/__init__\.py:<module>"
    r"|/torch/utils/cpp_extension\.py:|/paddle/utils/cpp_extension/"
    r"|/triton/(compiler/|runtime/build\.py:|runtime/autotuner\.py:_bench)"
    r"|/jax/_src/(compiler\.py:|stages\.py:(lower|compile))"
    r"|/numba/.*/compiler\.py:|/cupy/cuda/compiler\.py:"
)


def new_descriptor() -> int:
    descriptor = os.memfd_create("optest-progress")
    os.ftruncate(descriptor, 2)
    return descriptor


class Progress:
    def __init__(self, descriptor: int) -> None:
        self._memory = mmap.mmap(descriptor, 2)

    @property
    def stage(self) -> Stage:
        return _STAGES[self._memory[0]]

    def enter(self, stage: Stage) -> None:
        self._memory[0] = _STAGES.index(stage)

    @property
    def building(self) -> bool:
        """Whether it is compiling or autotuning."""
        return bool(self._memory[1])

    def watch(self) -> None:
        """In the worker: keep `building` up to date."""
        threading.Thread(target=self._keep_watching, name="optest-progress", daemon=True).start()

    def _keep_watching(self) -> None:
        while True:
            self._memory[1] = _is_building()
            time.sleep(TICK_SECONDS)


def _is_building() -> bool:
    """A backward is compiled on one of autograd's threads, so every thread counts."""
    codes = [frame.f_code for frames in stacks().values() for frame in frames]
    return any(_BUILDING.search(f"{code.co_filename}:{code.co_name}") for code in codes)
