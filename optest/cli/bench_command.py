"""`optest bench`."""

from argparse import Namespace
from dataclasses import replace

from optest.backends.sessions import Sessions
from optest.cli.choices import chosen_specs, nothing_to_run, require_dtypes, selection
from optest.errors import OptestError
from optest.formats.elements import FORMATS
from optest.gate.bench import wording
from optest.gate.bench.rates import flops_of
from optest.gate.bench.rules import comparisons
from optest.gate.bench.timings import Timing, measure
from optest.gate.bench.workloads import ELEMENTS, Workload
from optest.ops.model import Op
from optest.ops.specs.settings import read_settings
from optest.ops.specs.suites import open_suite
from optest.report.markup import add_to_job_summary, escaped, markdown_table, show
from optest.run.selection import Selection, Untried, placed_kernels


def bench(arguments: Namespace) -> int:
    suite = open_suite(arguments.specs)
    given = {"device": arguments.device, "kernel": arguments.kernel, "timeout": arguments.timeout}
    chosen = selection(read_settings(suite.root), backends=arguments.backend, dtypes=arguments.dtype, **given)
    specs = chosen_specs(suite, arguments.ops)
    require_dtypes(specs, chosen)
    if (arguments.kernel or arguments.against) and len(specs) > 1 and not arguments.ops:
        raise OptestError("--kernel and --against need the op that they stand in for")
    if arguments.flops and len(specs) > 1:
        raise OptestError("--flops is the count of one op, so name that op alone")
    rows: list[tuple[str, ...]] = []
    untried, failed, timed = Untried(), False, False
    with Sessions() as sessions:
        for op in specs:
            own_rows, broken, done = _bench_op(op, chosen, sessions, untried, arguments)
            rows, failed, timed = rows + own_rows, failed or broken, timed or done
        machines = [
            f"{name} {each['version']} on {each.get('hardware', 'this machine')}"
            for name, each in sessions.environments().items()
        ]
    if not rows:
        raise nothing_to_run(untried)
    direction = "backward" if arguments.backward else "forward"
    calls = f"{arguments.repeats} interleaved {direction} calls, with fresh values and cold caches"
    method = f"{'; '.join(machines)}. Medians of {calls}."
    lines = [*markdown_table(wording.HEADER, rows), "", escaped(method)]
    show(lines)
    add_to_job_summary(["## optest bench", "", *lines])
    if not timed and not failed:
        raise OptestError("nothing was timed, so there is no verdict")
    return int(failed)


def _bench_op(
    op: Op, chosen: Selection, sessions: Sessions, untried: Untried, arguments: Namespace
) -> tuple[list[tuple[str, ...]], bool, bool]:
    """Its rows, whether a kernel failed or broke a rule, and whether any was timed."""
    placed = list(placed_kernels(op, chosen, sessions, untried))
    against = None
    if placed and arguments.against is not None:
        rivals = list(placed_kernels(op, replace(chosen, kernel=arguments.against), sessions, untried))
        if not rivals:
            raise nothing_to_run(untried)
        placed = [each for each in placed if each[0] is not rivals[0][0]] + rivals
        against = rivals[0][0]
    if len({device for _, device in placed}) > 1:
        raise OptestError(f"the kernels of {op.name} run on different devices; choose one with --device")
    if arguments.backward:
        lacking = [kernel for kernel, _ in placed if not (op.grad and kernel.derivatives)]
        untried.update({(op.name, "derivative", "backward"): 0} if lacking else {})
        placed = [each for each in placed if each[0] not in lacking]
    if not placed:
        return [], False, False
    device = placed[0][1]
    workload = Workload(op, [kernel for kernel, _ in placed], device, arguments.set, int(arguments.backward))
    elements = arguments.size or ELEMENTS[device]
    kernels = workload.kernels if against else workload.willing_kernels(elements)
    for kernel in (each for each in workload.kernels if each not in kernels):
        show([escaped(f"{op.name} ({kernel.name}) is left out, as it does not take this call."), ""])
    dtypes = [each for each in op.dtypes if each in (chosen.dtypes or op.dtypes)]
    dtypes = [each for each in dtypes if FORMATS[each].inexact or not arguments.backward]
    timings = [Timing(kernel, dtype) for kernel in kernels for dtype in dtypes if dtype in (kernel.dtypes or dtypes)]
    if not timings:
        return [], False, False
    case = replace(workload, kernels=kernels).case(elements)
    flops = flops_of(arguments.flops, op, case)
    sessions.close()  # which frees the device
    measure(op, case, timings, device, chosen, arguments.repeats)
    found = list(comparisons(timings, against))
    broken = any(each.fault and not each.refused for each in timings)
    slower = any(each.verdict == "slower" for each in found)
    return (
        list(wording.rows(op.name, case.name, timings, found, flops)),
        broken or slower,
        any(each.seconds and not each.fault for each in timings),
    )
