"""Judging a list of solutions: a shard of it, or the rest of an interrupted run."""

import secrets
import sys
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from optest.backends.solutions.sessions import SolutionSessions
from optest.errors import OptestError
from optest.gate.judge import wording
from optest.gate.judge.builds import compile_ahead, programs_to_compile
from optest.gate.judge.journal import Earlier, Journal, read_earlier
from optest.gate.judge.model import Judged, Judgement, Options
from optest.gate.judge.progress import progress
from optest.gate.judge.referee import Referee
from optest.ops.problems.catalogue import Submission, submissions
from optest.report.digests import digest
from optest.report.fingerprints import FACETS, of_optest
from optest.report.markup import show
from optest.report.runs import Run
from optest.run.shards import Shard

_SEED_BITS = 48  # too many to search, and few enough for any reader of JSON


@dataclass(frozen=True)
class Batch:
    problem: Path
    solutions: Sequence[Path]
    device: str | None
    seed: int | None
    results: Path | None
    resume: bool
    shard: Shard | None
    builds: int


def judge_batch(batch: Batch, options: Options) -> list[Judgement]:
    """The device and the seed of `options` are settled here."""
    chosen = _of_shard(submissions(batch.problem, batch.solutions), batch.shard)
    earlier = read_earlier(batch.results) if batch.results and batch.resume else None
    with SolutionSessions() as sessions:
        device = sessions.environment("torch", batch.device)["device"]
        options = replace(options, device=device, seed=_seed(batch.seed, earlier))
        choice = digest(replace(options, seed=0).flags)
        fingerprint = {"seed": str(options.seed), "choice": choice, "optest": of_optest()}
        with Referee(options, sessions) as referee:
            kept = _still_true(earlier, fingerprint, chosen, referee) if batch.resume else {}
            with closing(Journal(batch.results, fingerprint, [*kept.values()])) as journal:
                try:
                    _judge_all([each for each in chosen if each not in kept], referee, journal, batch.builds)
                finally:  # whatever ended the run, the verdicts so far are kept
                    planned = journal.cases + len(chosen) - len(journal.judgements)
                    run = Run((), planned, sessions.environments(), options.seed, ["ops", "kernel"], (), options.flags)
                    journal.write(replace(run, fingerprint=fingerprint, shard=batch.shard, devices={"torch": device}))
                    _report(journal, len(chosen), options)
                return journal.judgements


def _of_shard(every: Sequence[Submission], shard: Shard | None) -> Sequence[Submission]:
    """A run of neighbours, as they share problems."""
    if shard is None:
        return every
    return every[len(every) * (shard.index - 1) // shard.count : len(every) * shard.index // shard.count]


def _seed(given: int | None, earlier: Earlier | None) -> int:
    if given is not None:
        return given
    recorded = earlier.fingerprint.get("seed", "") if earlier else ""
    return int(recorded) if recorded.removeprefix("-").isdecimal() else secrets.randbits(_SEED_BITS)


def _still_true(
    earlier: Earlier | None, fingerprint: Mapping[str, str], chosen: Sequence[Submission], referee: Referee
) -> dict[Submission, Judged]:
    """The verdicts on the solutions that have not changed, of problems that have not."""
    changed = [facet for facet in fingerprint if earlier and earlier.fingerprint.get(facet) != fingerprint[facet]]
    if slips := [facet for facet in changed if facet != "optest"]:  # which must not cost the results
        raise OptestError(f"cannot resume: {FACETS[slips[0]]} differs. Repeat that run's command, or do not resume")
    kept = {}
    for each in chosen if earlier and not changed else ():
        assert earlier
        found = earlier.judged.get((each.problem_name, each.name))
        if found and found[0].verdict != "none" and found[0].digest == referee.digest(each):
            kept[each] = found
    why = ", as optest has changed" * bool(changed)
    print(f"optest: resuming with {len(kept):,} of {len(chosen):,} verdicts{why}", file=sys.stderr)
    return kept


def _judge_all(left: Sequence[Submission], referee: Referee, journal: Journal, builds: int) -> None:
    programs = [*programs_to_compile(referee, left)] if min(builds, len(left)) > 1 else []
    if len(programs) > 1:
        with progress(len(programs), "built") as advance:
            for _ in compile_ahead(programs, referee, builds):
                advance()
    with progress(len(left), "judged") as advance:
        for each in left:
            journal.add(referee.judge(each))
            advance()


def _report(journal: Journal, planned: int, options: Options) -> None:
    for judged in journal.judged():
        show(wording.details(*judged))
    show(
        [*wording.table(journal.judgements), wording.totals(journal.judgements, planned, options.device, options.seed)]
    )
