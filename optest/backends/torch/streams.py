"""Streams and graphs for torch."""

import warnings
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

import torch

from optest.backends.cuda_driver import delay_stream
from optest.backends.streams import Streams, Uncapturable, spoiled_byte
from optest.formats.buffers import Buffer
from optest.formats.elements import FORMATS

_LOAD = 2048, 8192  # a product that fills an H100 for about as long as Python takes to launch a kernel


class TorchStreams(Streams):
    def __init__(self, placed: Mapping[str, tuple[torch.Tensor, Buffer]]) -> None:
        self._placed, self._stream, self._beside = placed, torch.cuda.Stream(), torch.cuda.Stream()
        self._graph: torch.cuda.CUDAGraph | None = None  # which owns the memory of its results

    @contextmanager
    def other(self) -> Iterator[None]:
        torch.cuda.synchronize()
        with torch.cuda.stream(self._stream):
            try:
                yield
            finally:
                with suppress(RuntimeError):  # the call's own error, or `fault`, tells
                    torch.cuda.synchronize()

    def arrive_late(self, names: Collection[str], seconds: float) -> None:
        right = [(memory, memory.clone()) for name, (memory, _) in self._placed.items() if name in names]
        for memory, buffer in (each for name, each in self._placed.items() if name in names):
            memory.fill_(spoiled_byte(FORMATS[buffer.dtype].inexact))
        self._stream.synchronize()
        delay_stream(self._stream.cuda_stream, seconds)
        for memory, contents in right:
            memory.copy_(contents)

    def capture(self, call: Callable[[], Any], reset: Callable[[], None]) -> tuple[Any, Callable[[], None]]:
        # Most refusals are waits for the device, and this finds those without harm to the process.
        try:
            with _without_waits():
                call()
        except RuntimeError as error:
            raise Uncapturable(error, began=False) from None
        reset()
        torch.cuda.synchronize()
        self._graph = graph = torch.cuda.CUDAGraph()
        graph.capture_begin()
        try:
            with warnings.catch_warnings(action="ignore"):  # of an empty graph, as a view's is
                returned = call()
                graph.capture_end()
        except Exception as error:
            with suppress(Exception):
                graph.capture_end()
            raise Uncapturable(error, began=True) from None
        return returned, graph.replay

    def load(self) -> None:
        with torch.cuda.stream(self._beside):
            self._ballast @ self._ballast.T

    @cached_property
    def _ballast(self) -> torch.Tensor:
        return torch.ones(_LOAD, dtype=torch.float16, device="cuda")


@contextmanager
def _without_waits() -> Iterator[None]:
    mode = torch.cuda.get_sync_debug_mode()
    with warnings.catch_warnings(action="ignore"):
        torch.cuda.set_sync_debug_mode("error")
    try:
        yield
    finally:
        torch.cuda.set_sync_debug_mode(mode)
