"""`optest record`."""

import argparse
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from optest.files import write_atomically
from optest.ops.recording.journal import DISTINCT_CALLS, merged
from optest.ops.recording.launching import run_recorded
from optest.run.replay.recorded_lines import is_own_recording, recording_text
from optest.seals import require_replaceable


def record(arguments: argparse.Namespace) -> int:
    output = arguments.output
    require_replaceable(output, "a recording", is_own_recording)
    with tempfile.TemporaryDirectory(prefix="optest-record-", ignore_cleanup_errors=True) as folder:
        status = run_recorded(arguments.program, Path(folder))
        calls, lost = merged(Path(folder))
    if calls:
        require_replaceable(output, "a recording", is_own_recording)  # the program may have written there
        write_atomically(output, recording_text(calls))
        total = sum(call["count"] for call in calls)
        _say(f"recorded {total:,} call{'s' * (total > 1)} in {output}, {len(calls):,} distinct")
    else:
        _say(f"no torch call was seen, so {output} was not written")
    if lost:
        _say(f"{lost:,} more could not be described, or came after a process's first {DISTINCT_CALLS:,} distinct ones")
    if status < 0:  # a shell tells death by a signal from an exit status
        with suppress(OSError):  # SIGKILL has no handler to remove
            signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    return status


def _say(message: str) -> None:
    with suppress(OSError):  # a closed pipe must not change the exit status
        print(f"optest: {message}", file=sys.stderr, flush=True)
