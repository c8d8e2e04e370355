"""A recording holds no tensor's values, and stays small."""

import json
import pickle

import numpy as np
import pytest

from optest.ops.recording import journal

torch = pytest.importorskip("torch")

from optest.ops.recording.describing import Scribe  # noqa: E402
from optest.ops.recording.watching import Recorder  # noqa: E402

functional = torch.nn.functional


@pytest.fixture
def record(tmp_path):
    def run(program):
        with Recorder(Scribe(journal.Journal(str(tmp_path)))):
            program()
        return journal.merged(tmp_path)

    return run


def test_no_value_of_a_tensor_is_written(record):
    def program():
        torch.ones(2) * 0.125
        x = torch.tensor([731.25, 2.0], dtype=torch.float64)
        ids = torch.as_tensor([73100, 5])
        x[1] = 731.5
        x.new_tensor(731.0)
        torch.zeros(73200)[[73100, 1]]
        torch.zeros(73200)[ids[0].item()]
        for number in (x[0].item(), float(x[0]), x.tolist()[0], x.numpy()[0], int(ids[0]), x[0].item() + 1e-5):
            x * number, number - x, x.clamp(max=number), torch.full((2,), number), x**number
        torch.nn.functional.pad(x, (1, 1), value=x[0].item())
        x * 0.125

    calls, lost = record(program)
    assert "731" not in json.dumps(calls) and not lost
    assert calls[-1]["args"]["other"] == 0.125


READOUTS = {
    "item": lambda x: x[0].item(),
    "tolist": lambda x: x.tolist(),
    "asarray": np.asarray,
    "int": lambda x: int(x[0]),
    "bool": lambda x: bool(x[0] > 0),
    "index": lambda x: range(x.long()[0]),
    "in": lambda x: 3 in x,
    "str": str,
    "format": lambda x: f"{x[0]:.1f}",
    "dlpack": np.from_dlpack,
    "data_ptr": lambda x: x.data_ptr(),
    "storage": lambda x: x.untyped_storage(),
    "pickle": pickle.dumps,
    "equal": lambda x: torch.equal(x, x),
    "aten": lambda x: torch.ops.aten._local_scalar_dense.default(x[0]),
    "apply": lambda x: x.apply_(abs),
}


@pytest.mark.parametrize("read", READOUTS.values(), ids=READOUTS)
def test_after_any_readout_only_shapes_axes_and_constants_stay(record, read):
    def program():
        read(torch.ones(2))
        x = torch.ones(1, 1, 1, 1, 8)
        for number in (int("731"), float("731")):
            x * number, x.clamp(max=number), x.add(x, alpha=number), torch.full((2,), number)
            functional.pad(x, (1, 1), value=number), functional.hardtanh(x, 0, number)
        x.roll(int("731")), x[..., : int("731")], functional.layer_norm(x, [8], eps=float("731"))
        x.softmax(4), x.view(2, 4), functional.layer_norm(x, [8], eps=1e-6)

    calls, lost = record(program)
    assert "731" not in json.dumps(calls) and not lost
    softmax, view, norm = (call["args"] for call in calls[-3:])
    assert (softmax["dim"], view["size"], norm["normalized_shape"], norm["eps"]) == (4, [2, 4], [8], 1e-6)


def test_an_integer_stays_only_where_it_is_a_length_or_an_axis(record):
    @torch.library.custom_op("optest_geometry::cut", mutates_args=())
    def cut(x: torch.Tensor, k: int, dim: int, step_size: int, stride: int) -> torch.Tensor:
        return x[..., :k].clone()

    x, secret = torch.ones(1, 1, 1, 800), 731

    def program():
        x.sum().item()
        x.kthvalue(secret), x.rot90(secret), x.diff(secret), x[..., :1].matrix_power(secret), x.polygamma(secret)
        torch.ops.aten.kthvalue(x, secret)
        x.topk(5), torch.eye(6, 7), torch.fft.rfft(x, 8), cut(x, 9, 3, secret, secret)

    calls, lost = record(program)
    assert "731" not in json.dumps(calls) and not lost
    topk, eye, fft, custom = (call["args"] for call in calls[-4:])
    assert (topk["k"], eye["n"], eye["m"], fft["n"], custom["k"], custom["dim"]) == (5, 6, 7, 8, 9, 3)


def test_questions_about_a_tensors_form_are_no_readout(record):
    x = torch.ones(2, 3)
    calls, _ = record(lambda: [x.shape, x.size(0), x.dim(), len(x), x.numel(), x.stride(), x.is_contiguous(), x * 7.5])
    assert calls[-1]["args"]["other"] == 7.5


def test_a_readout_in_one_process_counts_in_all(record, tmp_path):
    Scribe(journal.Journal(str(tmp_path))).readouts.note()
    calls, _ = record(lambda: torch.ones(2) * 7.5)
    assert calls[-1]["args"]["other"] == {"withheld": "float"}


def test_a_call_is_written_once_with_torchs_names(record):
    x = torch.ones(4, 6, requires_grad=True).T

    calls, _ = record(lambda: [x.softmax(1), x.softmax(dim=1), x.shape, x.to(x.dtype), x.contiguous])
    tensor = {"tensor": "float32", "shape": [6, 4], "strides": [1, 6], "grad": True}
    arguments = {"input": tensor, "dim": 1, "dtype": None}
    assert calls == [
        {"call": "torch.Tensor.softmax", "args": arguments, "unset": ["dtype"], "returns": ["float32"], "count": 2}
    ]


def test_a_tensor_is_described_as_it_was_before_the_call(record):
    x = torch.ones(2, 3)
    (call,), _ = record(x.t_)
    assert call["args"]["input"]["shape"] == [2, 3]


def test_a_call_that_raises_is_not_written(record):
    x = torch.ones(2, 3)

    def program():
        with pytest.raises(RuntimeError, match="cannot be multiplied"):
            x @ x

    assert record(program) == ([], 0)


def test_a_number_that_keeps_changing_does_not_fill_the_file(record):
    x = torch.ones(2)
    calls, _ = record(lambda: [x * (step / 8) for step in range(500)])
    assert len(calls) == 65 and sum(call["count"] for call in calls) == 500
    assert calls[-1]["args"]["other"] == {"withheld": "float"}


def test_calls_past_the_limit_are_counted(record, monkeypatch):
    monkeypatch.setattr(journal, "DISTINCT_CALLS", 3)
    calls, lost = record(lambda: [torch.ones(length) for length in range(5)])
    assert (len(calls), lost) == (3, 2)
