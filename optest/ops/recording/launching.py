"""Running a program with the recorder in it, as if nothing stood between it and the shell."""

import os
import shutil
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from optest.errors import OptestError
from optest.ops.recording import startup

_RELAYED = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGUSR1, signal.SIGUSR2)


def run_recorded(command: Sequence[str], folder: Path) -> int:
    """The program's exit status, or minus the signal that ended it. Its journals are left in `folder`."""
    shutil.copyfile(startup.__file__, folder / "sitecustomize.py")
    (folder / startup.PACKAGE).symlink_to(Path(__file__).resolve().parent)
    path = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    try:
        program = subprocess.Popen(command, env={**os.environ, "PYTHONPATH": path}, close_fds=False)
    except OSError as error:
        hint = f" (for a script, write: -- python {command[0]})" * command[0].endswith(".py")
        raise OptestError(f"cannot start {command[0]}: {error.strerror}{hint}") from None
    return _relay_until_exit(program)


def _relay_until_exit(program: subprocess.Popen[bytes]) -> int:
    """A signal sent to optest alone is passed on. One sent to the whole group, as Ctrl-C is, must not come twice.

    An idle witness in the group tells the two apart, by dying of the second kind. The handlers stay in place, so that
    an impatient second Ctrl-C does not cost the recording.
    """
    witnesses = [_witness()]

    def relay(number: int, frame: Any) -> None:
        if program.returncode is None:
            try:
                witnesses[-1].wait(0.1)
                witnesses.append(_witness())
            except subprocess.TimeoutExpired:
                program.send_signal(number)

    for number in _RELAYED:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, relay)
    status = program.wait()
    for witness in witnesses:
        witness.communicate()
    return status


def _witness() -> subprocess.Popen[bytes]:
    return subprocess.Popen(["/bin/sh", "-c", "read _"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
