"""`optest judge`."""

from argparse import Namespace

from optest.backends.isolation.host import backend_class
from optest.cli.choices import selection
from optest.errors import OptestError
from optest.gate.judge.model import Options
from optest.ops.specs.settings import Settings
from optest.report.destination import claim
from optest.report.findings import counted
from optest.run.shards import parse_shard


def judge(arguments: Namespace) -> int:
    if arguments.json:
        claim(arguments.json)
    shard = parse_shard(arguments.shard, "--shard")
    if arguments.resume and not arguments.json:
        raise OptestError("--resume needs the results to go on from: give --json FILE, as the interrupted run did")
    if shard and arguments.seed is None:
        raise OptestError("--shard needs --seed, as the shards of one run have one seed")
    if arguments.workloads and arguments.problem.is_dir():
        raise OptestError("--workloads is for one definition, so it cannot go with a folder of them")
    compute = selection(Settings(), compute=arguments.compute).compute
    backend_class("torch")  # which says what to do if torch is missing
    from optest.gate.judge.batch import Batch, judge_batch

    given = arguments.device, arguments.seed, arguments.json, arguments.resume, shard, arguments.builds
    required, repeats = tuple(dict.fromkeys(arguments.require)), arguments.repeats * arguments.time
    options = Options("", 0, arguments.timeout, required, compute, repeats, arguments.workloads)
    judgements = judge_batch(Batch(arguments.problem, arguments.solutions, *given), options)
    if any(each.verdict == "failed" for each in judgements):
        return 1
    if not judgements:
        raise OptestError(f"nothing to judge: shard {shard} has no solution; use fewer shards")
    if unjudged := [each for each in judgements if each.verdict == "none"]:
        raise OptestError(f"there is no verdict on {counted(len(unjudged), 'solution')}: {unjudged[0].cause}")
    return 0
