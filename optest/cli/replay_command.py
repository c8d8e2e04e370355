"""`optest replay`."""

import json
import tempfile
from argparse import Namespace
from contextlib import closing
from dataclasses import replace
from os.path import realpath

from optest.backends.sessions import Sessions
from optest.cli.choices import as_flags, selection
from optest.cli.replay_sources import Source
from optest.cli.replayer import Replayer
from optest.errors import OptestError, Place
from optest.ops.specs.projects import open_project
from optest.report.destination import claim, release
from optest.report.markup import show
from optest.report.progress import with_progress
from optest.report.replays import ReplayCounts
from optest.report.runs import Run, write_run
from optest.run.selection import Selection


def replay(arguments: Namespace) -> int:
    project = open_project(arguments.specs)
    suite = project.suite
    chosen = selection(
        project.settings,
        backends=arguments.backend,
        device=arguments.device,
        kernel=arguments.kernel,
        dtypes=arguments.dtype,
        seed=arguments.seed,
        timeout=arguments.timeout,
        known=not arguments.no_known,
    )
    if arguments.json:
        if realpath(arguments.json) == realpath(arguments.calls):
            raise OptestError(f"--json would overwrite the calls in {arguments.calls}")
        claim(arguments.json)
    source = Source(
        arguments.calls,
        suite,
        recorded_on=chosen.backends or ("torch",),
        paddle_on=chosen.backends if arguments.backend else ("paddle",),
        ops=frozenset(suite.resolve(name).name for name in arguments.op),
        dtypes=chosen.dtypes,
        line=arguments.line,
    )
    if arguments.kernel is not None and not arguments.op:
        source.require_one_op()
    counts = ReplayCounts()
    # The records wait in a file, as there may be too many to hold.
    with Sessions() as sessions, tempfile.TemporaryFile("w+", encoding="utf-8") as spool:
        records = source.records(Replayer(chosen, sessions), _command(arguments))
        try:
            with closing(records), closing(with_progress(records, source.most_results, live=True)) as shown:
                for each in shown:
                    counts.add(each)
                    if arguments.json:
                        print(json.dumps(each, allow_nan=False), file=spool)
                    if arguments.exit_first and counts.failures:
                        break
        finally:
            # Whatever ended the run, the results so far are kept.
            if counts.statuses:
                if arguments.json:
                    spool.seek(0)
                    run = replace(_run(source, counts, chosen, sessions), other_flags=_flags(arguments))
                    write_run(arguments.json, run, map(str.rstrip, spool))
                    release(arguments.json)
                show(counts.lines())
    if counts.failures:
        return 1
    if not counts.statuses:
        where = f" on line {arguments.line}" if arguments.line else " that fits these choices" * source.is_filtered
        raise Place(str(arguments.calls)).error(f"there is no call{where}")
    if not counts.statuses["passed"]:
        raise OptestError("no call passed, so there is no verdict")
    if counts.undecided:
        cause = "this call's result may be wrong, so there is no verdict; widen its spec, or leave the call out"
        raise Place(str(arguments.calls), counts.undecided).error(cause)
    return 0


def _run(source: Source, counts: ReplayCounts, chosen: Selection, sessions: Sessions) -> Run:
    planned = max(counts.statuses.total(), 0 if source.finished else source.most_results)
    narrowed = ["ops", *["kernel"] * (chosen.kernel is not None), *["dtypes"] * bool(chosen.dtypes), "cases"]
    return Run([], planned, sessions.environments(), chosen.seed, narrowed)


def _flags(arguments: Namespace) -> list[str]:
    lists = [word for name in ("op", "dtype") for each in getattr(arguments, name) for word in (f"--{name}", each)]
    return [*_command(arguments)[3:], *lists, *as_flags({"line": arguments.line}), *["-x"] * arguments.exit_first]


def _command(arguments: Namespace) -> list[str]:
    """What reruns a line, once `--line N` is added."""
    given = {name: getattr(arguments, name) for name in ("specs", "device", "kernel", "seed", "timeout")}
    flags = as_flags(given)
    flags += [word for name in arguments.backend for word in ("--backend", name)]
    path = str(arguments.calls)
    return ["optest", "replay", "./" * path.startswith("-") + path, *flags, *["--no-known"] * arguments.no_known]
