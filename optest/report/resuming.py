"""Opening a run's ledger, with the results of an interrupted run in it if they still hold."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from optest.errors import OptestError, Place
from optest.report.destination import journal_of
from optest.report.fingerprints import FACETS, differing
from optest.report.ledger import Ledger
from optest.report.manifests import Manifest
from optest.report.records import lacked_memory
from optest.report.runs import BACKENDS, FILES, MANIFEST, RECORD, Run, manifest_in, stream_run
from optest.report.staleness import compare
from optest.report.stored import Optional, Values, parse_json, require, text

Row = Mapping[str, Any]
_JOURNAL = "journal of an interrupted run"
_HEAD = {"fingerprint": Values(text), "shard": text, "manifest": Optional(MANIFEST)}


def open_ledger(results: Path | None, run: Run, resume: bool) -> tuple[Ledger, str]:
    """The ledger, and what to tell the user about a resumed run. `run` is as far as it is known at the start."""
    head = _head(run)
    ledger = Ledger(results, head)
    try:
        remark = _take_over(results, head, ledger) if results and resume else ""
        ledger.begin()
    except BaseException:
        ledger.close()
        raise
    return ledger, remark


def _head(run: Run) -> Row:
    manifest = {"manifest": asdict(run.manifest)} if run.manifest else {}
    return {"fingerprint": run.fingerprint, "shard": str(run.shard or ""), **manifest}


def _take_over(results: Path, head: Row, ledger: Ledger) -> str:
    # A journal is removed when the results are written, so it is the newer of the two.
    source = journal_of(results) if journal_of(results).is_file() else results
    if not source.exists() or (source.is_file() and not source.stat().st_size):
        return f"there is no {results} to resume, so every case is run"
    if not source.is_file():
        raise OptestError(f"cannot resume from {results}: it is not a plain file")
    rows = _results_rows(source) if source == results else _journal_rows(source)
    earlier = next(rows)
    changed = differing(head["fingerprint"], earlier["fingerprint"])
    causes = [f"{FACETS[facet]} differs" for facet in changed if facet in ("seed", "choice")]
    causes += ["the shard differs"] * (earlier["shard"] != head["shard"])
    causes += ["it does not say how it was made"] * (earlier["fingerprint"].keys() < FACETS.keys())
    if causes:  # likely a slip, which must not cost the results
        raise OptestError(f"cannot resume {results}: {causes[-1]}. Repeat that run's command, or do not resume")
    manifest = manifest_in(earlier)
    manifest = manifest if source == results or manifest is None else _with_files(manifest, source)
    if manifest and manifest.outputs and _covers(manifest, head["manifest"]["named"]):
        changed = [facet for facet in changed if facet != "sources"]  # which has those that the run generated too
    if changed or manifest is None:
        return f"{FACETS[[*changed, 'optest'][0]]} has changed since {results} was begun, so every case is run again"
    now = compare(manifest, Path(head["manifest"]["root"]))
    if other := [*now.changed, *now.unchecked]:
        return f"{other[0]} has changed since {results} was begun, so every case is run again"
    ledger.add_files({**manifest.files, **dict.fromkeys(manifest.outputs)})
    for row in rows:
        if "id" not in row:
            ledger.add_backends(row.get("backends", {}))
        elif not lacked_memory(found := dict(row)):
            ledger.add(found)
    return f"resuming {results}, which has {len(ledger.entries(ledger.jobs())):,} results"


def _covers(manifest: Manifest, names: Iterable[str]) -> bool:
    return {*manifest.named, *manifest.files, *manifest.outputs}.issuperset(names)


def _with_files(manifest: Manifest, journal: Path) -> Manifest:
    files = {name: file for row in _journal_rows(journal) for name, file in row.get("files", {}).items()}
    outputs = [name for name, file in files.items() if not file]
    return replace(manifest, files={name: file for name, file in files.items() if file}, outputs=outputs)


def _results_rows(path: Path) -> Iterator[Row]:
    """As a journal would have them."""
    run, records = stream_run(path)
    yield _head(run)
    yield {"backends": run.backends}
    yield from records


def _journal_rows(path: Path) -> Iterator[Row]:
    try:
        with path.open("rb") as lines:
            head = parse_json(lines.readline(), str(path), _JOURNAL)
            require(head, _HEAD, Place(str(path), 1), _JOURNAL)
            yield head
            for line in lines:
                with suppress(ValueError, TypeError, OptestError):  # one that was cut short is run again
                    row = json.loads(line)
                    shape = RECORD if "id" in row else {"files": FILES} if "files" in row else {"backends": BACKENDS}
                    require(row, shape, Place(str(path)), _JOURNAL)
                    yield row
    except OSError as error:
        raise Place(str(path)).error(f"cannot read the {_JOURNAL}: {error.strerror}") from None
