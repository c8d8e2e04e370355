"""Where an example is checked. No GPU is needed, as a device is only a name until a tensor is put there."""

from contextlib import contextmanager

import pytest
import torch

from optest.errors import OptestError
from optest.ops.examples.devices import Placement, placement, selected


def placed(asked=None, gpus=2, **devices):
    return placement({name: torch.device(each) for name, each in devices.items()}, asked, gpus)


@pytest.mark.parametrize(
    ("own", "asked", "due"),
    [
        ("cpu", None, Placement()),
        ("cuda:1", None, Placement("cuda", 1)),
        ("cuda:1", "cuda", Placement("cuda", 1)),
        ("cuda:1", "cuda:0", Placement("cuda", 0, moves=True)),
        ("cuda:1", "cpu", Placement(moves=True)),
        ("cpu", "cuda", Placement("cuda", moves=True)),
        ("cpu", "cuda:1", Placement("cuda", 1, moves=True)),
    ],
)
def test_an_example_stays_on_its_device_unless_another_is_asked_for(own, asked, due):
    assert placed(asked, x=own) == due


def test_a_cpu_tensor_beside_cuda_ones_stays_on_the_host():
    assert placed(x="cuda:1", lengths="cpu") == Placement("cuda", 1, frozenset({"lengths"}))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"x": "cuda:0", "y": "cuda:1"}, "on cuda:0 and on cuda:1"),
        ({"x": "cpu", "asked": "cuda:2"}, "there is no cuda:2"),
        ({"x": "cpu", "asked": "cuda:x"}, "unknown device"),
        ({"x": "cpu", "asked": "cuda", "gpus": 0}, "sees no GPU"),
    ],
)
def test_a_device_that_will_not_do_is_named(options, cause):
    with pytest.raises(OptestError, match=cause):
        placed(**options)


def test_the_gpu_is_current_for_the_check_and_its_failure_is_no_traceback(monkeypatch):
    current = [0]

    @contextmanager
    def device(index):
        current.append(index)
        try:
            yield
        finally:
            current.pop()

    monkeypatch.setattr(torch.cuda, "device", device)
    with pytest.raises(OptestError, match=r"the GPU failed.*illegal memory access"), selected(Placement("cuda", 1)):
        assert current == [0, 1]
        raise torch.AcceleratorError("CUDA error: an illegal memory access was encountered")
    assert current == [0]
