"""For a module that tests one framework's backend. It names that in `BACKEND`, and its kernels' source in `KERNELS`."""

import itertools

import pytest

from optest.backends.sessions import Sessions
from optest.ops.specs.suites import open_suite
from optest.report.records import record
from optest.run.runner import run_job
from optest.run.selection import Selection, select

SINE = {"inputs": "{x: {shape: any}}", "reference": "np.sin(x)", "grad": "[x]"}


def check_of(case):
    """So that no other check has to be planned."""
    words = {"transposed": "layout", "grad2": "double_gradient", "grad": "gradient"}
    words |= dict.fromkeys(("ladder", "subnormal", "pairs"), "special_values")
    return ("zero_size" if case.startswith("0") else next((words[each] for each in words if each in case), "forward"),)


@pytest.fixture(scope="module")
def records(request, tmp_path_factory):
    """records(kernel, *cases, **keys): from one process, for the sine's spec with these keys or one that `extends`."""
    backend, folder, numbers = request.module.BACKEND, tmp_path_factory.mktemp("suite"), itertools.count()
    (folder / "specs").mkdir()
    (folder / f"{backend}_kernels.py").write_text(request.module.KERNELS)
    with Sessions() as sessions:

        def run(kernel, *cases, dtype="float32", **keys):
            op = f"op{next(numbers)}"
            keys = keys if "extends" in keys else SINE | {"dtypes": f"[{dtype}]"} | keys
            text = "".join(f"{key}: {value}\n" for key, value in keys.items())
            (folder / "specs" / f"{op}.yaml").write_text(f"{text}kernels:\n  {backend}: {kernel}\n")
            spec = open_suite(folder / "specs").load(op)
            chosen = (
                Selection((backend,), "cpu", None, (dtype,), check_of(case), case) for case in cases or ["3x5-normal"]
            )
            jobs = [job for each in chosen for job in select([spec], each, sessions)[0]]
            return [record(result) for job in jobs for result in run_job(job, sessions)]

        yield run


@pytest.fixture
def outcomes(records):
    """As `records`, with each reduced to the kind of its first finding, or else its status."""

    def run(*arguments, **keys):
        found = records(*arguments, **keys)
        return [each["findings"][0]["kind"] if "findings" in each else each["status"] for each in found]

    return run
