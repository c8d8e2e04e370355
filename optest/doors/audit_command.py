"""`optest audit`."""

from argparse import Namespace
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain

from optest.audit import auditing, wording
from optest.audit.auditing import Audit
from optest.doors.choices import chosen_specs, require_dtypes, selection
from optest.engine.parallel import in_parallel
from optest.reports.markup import show
from optest.specs.model import Spec
from optest.specs.projects import open_project


def audit(arguments: Namespace) -> int:
    project = open_project(arguments.specs)
    suite = project.suite
    chosen = selection(project.settings, dtypes=arguments.dtype, seed=arguments.seed)
    specs = chosen_specs(suite, arguments.ops)
    require_dtypes(specs, chosen)
    tasks = [(spec, dtype) for spec in specs for dtype in spec.dtypes if dtype in (chosen.dtypes or spec.dtypes)]

    def work(task: tuple[Spec, str]) -> Iterable[Audit]:
        return [auditing.audit(*task, chosen.seed)]

    order = {(spec.op, dtype): at for at, (spec, dtype) in enumerate(tasks)}
    due, done = Counter(op for op, _ in order), defaultdict(list)
    workers = arguments.workers
    for each in in_parallel(work, tasks, workers) if workers > 1 else chain.from_iterable(map(work, tasks)):
        done[each.op].append(each)
        if len(done[each.op]) == due[each.op]:
            show(wording.op_lines(sorted(done[each.op], key=lambda found: order[found.op, found.dtype])))
    audits = list(chain.from_iterable(done.values()))
    show(["", wording.totals(audits)])
    return int(any(each.survivors or each.false_alarms or not each.passed for each in audits))
