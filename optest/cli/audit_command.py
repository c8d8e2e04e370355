"""`optest audit`."""

from argparse import Namespace
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain

from optest.cli.choices import chosen_specs, require_dtypes, selection
from optest.ops.model import Op
from optest.ops.specs.projects import open_project
from optest.report import audits as wording
from optest.report.markup import show
from optest.run.audit import auditing
from optest.run.audit.auditing import Audit
from optest.run.parallel import on_workers


def audit(arguments: Namespace) -> int:
    project = open_project(arguments.specs)
    suite = project.suite
    chosen = selection(project.settings, dtypes=arguments.dtype, seed=arguments.seed)
    specs = chosen_specs(suite, arguments.ops)
    require_dtypes(specs, chosen)
    tasks = [(op, dtype) for op in specs for dtype in op.dtypes if dtype in (chosen.dtypes or op.dtypes)]

    def work(task: tuple[Op, str]) -> Iterable[Audit]:
        return [auditing.audit(*task, chosen.seed)]

    order = {(op.name, dtype): at for at, (op, dtype) in enumerate(tasks)}
    due, done = Counter(op_name for op_name, _ in order), defaultdict(list)
    for each in on_workers(work, tasks, arguments.workers):
        done[each.op].append(each)
        if len(done[each.op]) == due[each.op]:
            show(wording.op_lines(sorted(done[each.op], key=lambda found: order[found.op, found.dtype])))
    audits = list(chain.from_iterable(done.values()))
    show(["", wording.totals(audits)])
    return int(any(each.survivors or each.false_alarms or not each.passed for each in audits))
