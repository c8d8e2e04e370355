"""Opening a run's ledger, with the results of an interrupted run in it if they still hold."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from optest.engine.shards import Shard
from optest.errors import OptestError, Place
from optest.reports.fingerprints import FACETS, Fingerprint, differing
from optest.reports.ledger import Ledger, journal_of
from optest.reports.records import lacked_memory
from optest.reports.runs import BACKENDS, RECORD, stream_run
from optest.reports.stored import Values, parse_json, require, text

Row = Mapping[str, Any]
_JOURNAL = "journal of an interrupted run"


def open_ledger(results: Path | None, made: Fingerprint, shard: Shard | None, resume: bool) -> tuple[Ledger, str]:
    """The ledger, and what to tell the user about a resumed run."""
    head = {"fingerprint": made, "shard": str(shard or "")}
    ledger = Ledger(results, head)
    try:
        remark = _take_over(results, head, ledger) if results and resume else ""
        ledger.begin()
    except BaseException:
        ledger.close()
        raise
    return ledger, remark


def _take_over(results: Path, head: Row, ledger: Ledger) -> str:
    # A journal is removed when the results are written, so it is the newer of the two.
    source = journal_of(results) if journal_of(results).is_file() else results
    if not source.exists():
        return f"there is no {results} to resume, so every case is run"
    if not source.is_file():
        raise OptestError(f"cannot resume from {results}: it is not a plain file")
    rows = _results_rows(source) if source == results else _journal_rows(source)
    earlier = next(rows)
    changed = differing(head["fingerprint"], earlier["fingerprint"])
    causes = [f"{FACETS[facet]} differs" for facet in changed if facet in ("seed", "choice")]
    causes += ["the shard differs"] * (earlier["shard"] != head["shard"])
    causes += ["it does not say how it was made"] * (earlier["fingerprint"].keys() != FACETS.keys())
    if causes:  # likely a slip, which must not cost the results
        raise OptestError(f"cannot resume {results}: {causes[-1]}. Repeat that run's command, or do not resume")
    if changed:
        return f"{FACETS[changed[0]]} has changed since {results} was begun, so every case is run again"
    for row in rows:
        if "id" not in row:
            ledger.add_backends(row["backends"])
        elif not lacked_memory(found := dict(row)):
            ledger.add(found)
    return f"resuming {results}, which has {len(ledger.entries(ledger.jobs())):,} results"


def _results_rows(path: Path) -> Iterator[Row]:
    """As a journal would have them."""
    run, records = stream_run(path)
    yield {"fingerprint": run.fingerprint, "shard": str(run.shard or "")}
    yield {"backends": run.backends}
    yield from records


def _journal_rows(path: Path) -> Iterator[Row]:
    try:
        with path.open("rb") as lines:
            head = parse_json(lines.readline(), str(path), _JOURNAL)
            require(head, {"fingerprint": Values(text), "shard": text}, Place(str(path), 1), _JOURNAL)
            yield head
            for line in lines:
                with suppress(ValueError, TypeError, OptestError):  # one that was cut short is run again
                    row = json.loads(line)
                    require(row, RECORD if "id" in row else {"backends": BACKENDS}, Place(str(path)), _JOURNAL)
                    yield row
    except OSError as error:
        raise Place(str(path)).error(f"cannot read the {_JOURNAL}: {error.strerror}") from None
