"""What `optest record` sees of a program, and that the program does not see it."""

import json
import os
import signal
import subprocess
import sys
import textwrap

import pytest

pytest.importorskip("torch")
RECORD = [sys.executable, "-m", "optest", "record", "-o", "calls.jsonl", "--"]


def run(folder, *command, **options):
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600, **options)


def recorded(folder):
    header, *calls = map(json.loads, (folder / "calls.jsonl").read_text().splitlines())
    assert header == {"format": "optest record", "version": 1}
    return calls


def counts(folder):
    return {call["call"].rpartition(".")[2]: call["count"] for call in recorded(folder)}


BUSY = """
    import multiprocessing, os, subprocess, sys, threading
    print(sys.argv[1:], sys.path, input(), "torch" in sys.modules)
    import torch
    from torch import nn

    class Twice(torch.autograd.Function):
        forward = staticmethod(lambda ctx, x: 2 * x)
        backward = staticmethod(lambda ctx, grad: grad.sinh())

    torch.manual_seed(0)
    x = torch.randn(2, 5, 8)
    encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(8, 2, 16, batch_first=True), 1)
    Twice.apply(encoder(x)).sum().backward()
    print(encoder.layers[0].linear1.bias.grad.tolist())
    with torch.no_grad():  # the fused path gives zeros for padding, and the plain one does not
        padding = torch.arange(5) > torch.tensor([[2], [3]])
        print(encoder.eval()(x).tolist(), encoder(x, src_key_padding_mask=padding).tolist())
    for _ in range(2):
        nn.functional.softmax(x)  # it warns, once
    with torch.device("meta"):
        print(torch.ones(2).device)

    x.erf()
    workers = [threading.Thread(target=x.erf), multiprocessing.get_context("fork").Process(target=x.erf)]
    for worker in workers:
        worker.start()
        worker.join()
    subprocess.run([sys.executable, "-c", "import os, torch; torch.ones(2, 5, 8).erf(); os._exit(0)"])
    sys.exit(7)
"""


def test_a_program_runs_as_it_would_alone_and_all_of_it_is_seen(make_suite):
    folder = make_suite({"busy.py": BUSY})
    command = [sys.executable, "-m", "busy", "-o", "--", "a b", "--help"]
    alone, watched = (run(folder, *prefix, *command, input="typed\n") for prefix in ([], RECORD))
    *errors, summary = watched.stderr.splitlines()
    assert (watched.returncode, watched.stdout, errors) == (7, alone.stdout, alone.stderr.splitlines())
    assert "Warning" in alone.stderr and summary.startswith("optest: recorded")
    seen = counts(folder)
    assert seen["erf"] == 4
    assert {"scaled_dot_product_attention", "linear", "sinh", "bmm"} <= seen.keys()
    assert not {"multi_head_attention_forward", "_transformer_encoder_layer_fwd", "size", "tolist"} & seen.keys()


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_signal_arrives_once(tmp_path, send):
    program = """
        import signal, time
        signal.signal(signal.SIGINT, lambda *_: print("interrupted"))
        print(flush=True)
        time.sleep(2)
    """
    command = [*RECORD, sys.executable, "-c", textwrap.dedent(program)]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True, start_new_session=True) as process:
        process.stdout.readline()
        send(process.pid, signal.SIGINT)
        assert (process.stdout.read(), process.wait()) == ("interrupted\n", 0)


def test_a_killed_program_keeps_its_calls_and_its_status(tmp_path):
    program = "import os, torch; [torch.ones(3) for _ in range(5)]; os.kill(os.getpid(), 9)"
    assert run(tmp_path, *RECORD, sys.executable, "-c", program).returncode == -9
    assert counts(tmp_path) == {"ones": 5}


@pytest.mark.parametrize(
    ("command", "code", "message"),
    [
        (["no-such-program"], 2, "cannot start no-such-program"),
        (["train.py"], 2, "-- python train.py"),
        ([sys.executable, "missing.py"], 2, "calls.jsonl was not written"),
        ([sys.executable, "-c", "1 / 0"], 1, "calls.jsonl was not written"),
    ],
)
def test_a_command_that_does_not_get_going_leaves_the_file_alone(tmp_path, command, code, message):
    (tmp_path / "calls.jsonl").write_text(earlier := '{"format": "optest record", "version": 1}\n')
    finished = run(tmp_path, *RECORD, *command)
    assert finished.returncode == code and message in finished.stderr
    assert (tmp_path / "calls.jsonl").read_text() == earlier


def test_a_file_that_cannot_be_written_is_refused_before_the_program_runs(tmp_path, run_optest):
    finished = run_optest("record", "-o", "no/calls.jsonl", "--", sys.executable, "-c", "print('ran')")
    assert (finished.code, finished.output) == (2, "optest: cannot write no/calls.jsonl: there is no folder no\n")


def test_the_programs_own_sitecustomize_still_runs(make_suite):
    folder = make_suite({"site/sitecustomize.py": "MINE = True"})
    program = "import sitecustomize; print(sitecustomize.MINE)"
    finished = run(folder, *RECORD, sys.executable, "-c", program, env={**os.environ, "PYTHONPATH": "site"})
    assert finished.stdout == "True\n"


def test_the_program_keeps_its_blas_threads(tmp_path, monkeypatch):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    assert run(tmp_path, *RECORD, "sh", "-c", "echo $OPENBLAS_NUM_THREADS").stdout == "\n"
