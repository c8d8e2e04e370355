"""A results file that is written as the records come, as there may be too many to hold."""

import json
import os
import shutil
import tempfile
import uuid
from pathlib import Path
from typing import IO

from optest.errors import OptestError
from optest.reports.records import Record
from optest.reports.runs import Run, write_run


class Spool:
    def __init__(self, rows: IO[str]) -> None:
        self._rows, self._separator = rows, ""

    def add(self, record: Record) -> None:
        self._rows.write(f"{self._separator}\n{json.dumps(record, allow_nan=False)}")
        self._separator = ","

    def write(self, path: Path, run: Run) -> None:
        """As `write_run`, with these records for the run's."""
        special = path.exists() and not path.is_file()  # a pipe or a device must not be replaced
        scratch = path if special else path.resolve().with_name(f".{uuid.uuid4().hex}.tmp")
        try:
            with scratch.open("w", encoding="utf-8") as file:
                file.write(f'{_opening(run)}, "results": [')
                self._rows.seek(0)
                shutil.copyfileobj(self._rows, file)
                file.write("\n]}\n")
            if not special:
                os.replace(scratch, path.resolve())
        except OSError as error:
            raise OptestError(f"cannot write {path}: {error.strerror}") from None
        finally:
            if not special:
                scratch.unlink(missing_ok=True)


def _opening(run: Run) -> str:
    with tempfile.TemporaryDirectory() as folder:
        write_run(path := Path(folder, "empty.json"), run)
        head = json.loads(path.read_text())
    del head["results"]
    return json.dumps(head).removesuffix("}")
