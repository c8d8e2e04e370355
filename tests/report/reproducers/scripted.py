"""A program: scripted.py BACKEND MODULE OP/KERNEL/CASE ... prints how each script ends, with and without the fault.

It does everything in one process, as importing a framework costs far more than a script does.
"""

import importlib
import sys
from pathlib import Path

from optest.backends.sessions import Sessions
from optest.ops.specs.suites import Suite
from optest.oracle.expectations import Expectation
from optest.report.reproducers.scripts import script
from optest.run.selection import Selection, select
from optest.run.shrinking.attempts import Harness, Variant


def ending(text):
    try:
        exec(text, {})
    except AssertionError:
        return "fails"
    return "passes"


sys.path.insert(0, "")
backend, module, *wanted = sys.argv[1:]
kernels, suite = importlib.import_module(module), Suite(Path("specs").resolve())
with Sessions(in_process=True) as sessions:
    for each in wanted:
        op, kernel, name = each.split("/")
        checks = ("layout" if "transposed" in name else "gradient" if "-grad" in name else "forward",)
        (job,), _ = select([suite.load(op)], Selection((backend,), "cpu", kernel, checks=checks, case=name), sessions)
        session = sessions.get(backend, "cpu")
        session.load(job.kernel, job.op)
        harness, variant = Harness(job, session, "1", False), Variant(*job.cases, Expectation(job, *job.cases).inputs)
        kernels.FAULTY = True
        texts = [script(harness.failures(variant)[0], "1", closely) for closely in (False, True)]
        endings = [*map(ending, texts)]
        kernels.FAULTY = False
        session.close()  # JAX has compiled the fault in
        session.load(job.kernel, job.op)
        print("ends", each, *endings, *map(ending, texts), len(harness.failures(variant)))
