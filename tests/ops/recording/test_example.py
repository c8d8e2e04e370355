"""examples/record_a_model, from the programs to the verdicts."""

import json
import shutil
import sys
from pathlib import Path

import pytest

pytest.importorskip("torch")
EXAMPLE = Path(__file__).parents[3] / "examples/record_a_model"


@pytest.fixture
def replay(tmp_path, run_optest):
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)

    def run(model, *flags):
        if not (tmp_path / "calls.jsonl").exists():
            assert run_optest("record", "-o", "calls.jsonl", "--", sys.executable, model).code == 0
        finished = run_optest("replay", "calls.jsonl", "--json", "results.json", *flags)
        return finished, json.loads((tmp_path / "results.json").read_text())["results"]

    return run


def require_verdicts(finished, results, ops):
    assert finished.code == 0, finished.output
    passed = [each for each in results if each["status"] == "passed"]
    assert len(passed) > 0.7 * len(results)
    assert ops <= {each["op"] for each in passed if each["gradients"]}
    assert "torch.randint" in finished.output  # it has no spec


def test_the_transformer(replay):
    ops = {"embedding", "linear", "attention", "gelu", "layer_norm", "add", "cross_entropy"}
    require_verdicts(*replay("transformer.py"), ops)
    finished, results = replay("transformer.py", "--op", "layer_norm", "--kernel", "my_kernels:layer_norm")
    assert (finished.code, {each["status"] for each in results}) == (0, {"passed"})
    finished, results = replay("transformer.py", "--op", "layer_norm", "--kernel", "my_kernels:blocked_layer_norm")
    assert (finished.code, {each["status"] for each in results}) == (1, {"failed"})
    assert all("3x11x24" in each["case"] for each in results)


def test_the_convolutional_network(replay):
    ops = {"conv2d", "batch_norm", "relu", "max_pool2d_with_index", "silu", "adaptive_avg_pool2d", "linear"}
    finished, results = replay("convnet.py")
    require_verdicts(finished, results, ops)
    assert all("channels_last" in each["case"] for each in results if each["op"] == "conv2d")
