"""The end of what a kernel's process prints, and the last words in it."""

import os
import re
import select
import threading
from contextlib import suppress
from pathlib import Path

_KEPT_BYTES = 2**16
_LINES = 4
_OWN = str(Path(__file__).parents[2])
_NATIVE_FRAME = re.compile(r"frame #\d+:|#\d+ |<omitting python frames>|Exception raised from|C\+\+ CapturedTraceback")
_ADVICE = re.compile(r"CUDA kernel errors might be|For debugging consider|Compile with `|Search for `cuda")


class Printed:
    """A pipe that is always drained, so that a kernel which prints for ever neither blocks nor fills a disk."""

    def __init__(self) -> None:
        self._reader, self.writer = os.pipe()  # the caller closes `writer` once the process has it
        os.set_blocking(self._reader, False)
        self._kept, self._lock, self._open = b"", threading.Lock(), True

    def start(self) -> None:
        """Once the process has been started."""
        os.close(self.writer)
        threading.Thread(target=self._keep_draining, name="optest-printed", daemon=True).start()

    def _keep_draining(self) -> None:
        watch = select.poll()
        watch.register(self._reader, select.POLLIN)
        while self._open:
            watch.poll()
            self._drain()

    def _drain(self) -> None:
        with self._lock, suppress(BlockingIOError):
            if not self._open:
                return
            more = os.read(self._reader, _KEPT_BYTES)  # as much as a pipe holds
            self._kept = (self._kept + more)[-_KEPT_BYTES:]
            if not more:  # every process that had the pipe has ended
                self._open = False
                os.close(self._reader)

    def clear(self) -> None:
        self._drain()
        self._kept = b""

    def last_words(self) -> tuple[str, str]:
        """Its last lines that say something, each after a newline; and the innermost frame of the kernel's stack."""
        self._drain()
        printed, _, stack = self._kept.decode(errors="replace").partition("Fatal Python error")
        lines = [line.strip()[:300] for line in printed.splitlines()]
        said = [line for line in lines if line and not _NATIVE_FRAME.match(line) and not _ADVICE.match(line)]
        # An uncaught C++ exception gives its cause first.
        thrown = [at for at, line in enumerate(said) if line.startswith("terminate called")]
        words = said[thrown[-1] :][:_LINES] if thrown else said[-_LINES:]
        frames = [line.strip() for line in stack.splitlines() if line.startswith("  File") and "<spec>" not in line]
        return "".join(f"\n{line}" for line in words), frames[0][:300] if frames and _OWN not in frames[0] else ""
