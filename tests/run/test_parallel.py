import os
import signal
from collections import Counter

import pytest

from optest.errors import OptestError
from optest.run.gpus import visible_gpus
from optest.run.parallel import in_parallel

pytestmark = pytest.mark.filterwarnings("ignore:.*fork")


def test_a_job_whose_worker_dies_runs_again_and_gives_nothing_twice(tmp_path):
    def work(job):
        yield job, "x" * 200_000
        if job % 3 == 0 and not (mark := tmp_path / str(job)).exists():
            mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        yield job, "end"

    found = Counter((job, text[:3]) for job, text in in_parallel(work, range(10), 3))
    assert found == Counter((job, text) for job in range(10) for text in ("xxx", "end"))


@pytest.mark.parametrize("flags", [["--in-process"], ["-n", "2"]])
def test_an_attr_may_be_a_lambda(numpy_suite, run_optest, flags):
    spec = """
inputs: {x: {shape: [N]}}
dims: {N: [3]}
attrs: {f: {values: "[lambda v: -v, lambda v: 2 * v]"}}
dtypes: [float64]
reference: f(x)
kernels: {numpy: f(x)}
"""
    numpy_suite({f"specs/apply{each}.yaml": spec for each in range(8)})
    run = run_optest("run", "--check", "forward", *flags)
    assert (run.code, set(run.statuses)) == (0, {"passed"}), run.output


def test_a_job_that_kills_every_worker_is_named_after_the_others_have_run():
    def work(job):
        return os._exit(1) if job == 2 else [job]

    found = []
    with pytest.raises(OptestError, match="every worker that ran job 2 was killed"):
        found.extend(in_parallel(work, range(8), 2, "job {}".format))
    assert sorted(found) == [0, 1, 3, 4, 5, 6, 7]


@pytest.mark.parametrize(("given", "gpus"), [(None, "01"), ("2, 0", "20"), ("", ""), ("1,-1,2", "1")])
def test_the_gpus_are_those_that_the_user_or_else_the_driver_lists(tmp_path, monkeypatch, given, gpus):
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 'GPU 0: A'\necho '  MIG 1g Device 0'\necho 'GPU 1: B'\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    if given is not None:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", given)
    assert visible_gpus() == list(gpus)
