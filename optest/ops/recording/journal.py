"""What one process has seen. It is on disk at all times, because a worker or a killed program gets no last word."""

import json
import mmap
import os
import threading
from collections import Counter
from pathlib import Path
from typing import Any

DISTINCT_CALLS = 100_000  # of one process; the count after theirs is of the calls that found no room


class Journal:
    """One file has a line for each distinct call, and another has their counts."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._begin()
        os.register_at_fork(after_in_child=self._begin)

    def _begin(self) -> None:
        self._lock = threading.RLock()
        self._rows: dict[str, int] = {}
        self._path = Path(self.folder, f"{os.getpid():010}-{os.urandom(4).hex()}.calls")
        self._counts: memoryview | None = None

    def __contains__(self, line: str) -> bool:
        return line in self._rows

    def add(self, line: str) -> None:
        with self._lock:
            counts = self._mapped_counts()
            if line not in self._rows and len(self._rows) < DISTINCT_CALLS:
                with self._path.open("a", encoding="ascii") as calls:
                    calls.write(line + "\n")
                self._rows[line] = len(self._rows)
            counts[self._rows.get(line, DISTINCT_CALLS)] += 1

    def lose(self) -> None:
        """Count a call that could not be written down."""
        with self._lock:
            self._mapped_counts()[DISTINCT_CALLS] += 1

    def _mapped_counts(self) -> memoryview:
        if self._counts is None:
            self._path.touch()
            # Written out in full: on a full disk, a store into a sparse file would kill the program.
            self._path.with_suffix(".counts").write_bytes(bytes(8 * (DISTINCT_CALLS + 1)))
            with self._path.with_suffix(".counts").open("r+b") as file:
                self._counts = memoryview(mmap.mmap(file.fileno(), 0)).cast("Q")
        return self._counts


def merged(folder: Path) -> tuple[list[dict[str, Any]], int]:
    """The distinct calls of all processes, each with its count, and how many calls were lost."""
    totals: Counter[str] = Counter()
    lost = 0
    for path in sorted(folder.glob("*.counts")):
        counts = memoryview(path.read_bytes().ljust(8 * (DISTINCT_CALLS + 1), b"\0")).cast("Q")
        *whole_lines, _ = path.with_suffix(".calls").read_text(encoding="ascii").split("\n")
        totals.update({line: max(count, 1) for line, count in zip(whole_lines, counts, strict=False)})
        lost += counts[DISTINCT_CALLS]
    return [{**json.loads(line), "count": count} for line, count in totals.items()], lost
