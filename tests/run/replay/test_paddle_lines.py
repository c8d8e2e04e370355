"""`optest replay` on PaddleAPITest's lines. `f[2,3]` below is short for a float32 tensor."""

import json
import re
import shlex
import subprocess
import sys
from importlib.util import find_spec

import pytest

from optest.ops.specs.suites import library
from optest.report.runs import read_run
from optest.run.replay.paddle_catalogue import Catalogue, particulars

needs_paddle = pytest.mark.skipif(not find_spec("paddle"), reason="Paddle is not installed")
DTYPES = {"f": "float32", "d": "float64", "h": "float16", "l": "int64", "i": "int32", "b": "bool"}
# A line, its status, and some of its message.
LINES = [
    ("F.gelu(f[2,3], True)", "passed", ""),
    ("F.avg_pool2d(x=f[2,3,8,8], kernel_size=3, stride=2, padding=1)", "passed", ""),
    ("mod(i[2,3], i[3])", "passed", ""),
    ("Tensor.sum(b[4,5], 1)", "passed", ""),
    ("Tensor.__rsub__(f[2,3], 0.1)", "passed", ""),
    ("Tensor.__mul__(l[2,3], 0.5)", "passed", ""),
    ("Tensor.__add__(f[2,3], d[3])", "passed", ""),
    ("Tensor.add_(f[2,3], f[3])", "passed", ""),
    ("Tensor.astype(l[2,3], Dtype(float32))", "passed", ""),
    ("Tensor.__setitem__(f[4,5], tuple(l[3],slice(1,None,2),), f[3,2])", "passed", ""),
    ("incubate.segment_max(f[3,3], i[3])", "passed", ""),
    ("sum(f[4,5], axis=list[l[],], dtype=VarType(float64))", "passed", ""),
    ("reshape(f[2,3,4], list[0,i[],2,])", "passed", ""),
    ("split(f[4,6], list[2,-1,1,], 1)", "passed", ""),
    ("full(list[2,l[],], -math.inf)", "passed", ""),
    ("sort(f[4,5], descending=True)", "passed", ""),
    ('einsum("ij,jk", f[2,300], f[300,4])', "passed", ""),
    ('einsum("ij...,...,...->...", f[2,2], f[], f[])', "passed", ""),
    ('einsum("ij,ik,il->jkl", f[2,3], f[2,4], f[2,5])', "passed", ""),
    ("F.gumbel_softmax(f[])", "passed", ""),
    ("F.gumbel_softmax(f[], hard=True)", "passed", ""),
    ("F.pad(f[2,3], list[1,2,3,4,])", "passed", ""),
    ("F.conv2d(f[2,4,8,8], f[6,4,3,3], padding=list[1,2,0,1,])", "passed", ""),
    ('F.max_pool2d(f[2,8,6,3], 2, data_format="NHWC")', "passed", ""),
    ('F.cross_entropy(f[4,5], l[4,1], reduction="none")', "passed", ""),
    ("F.layer_norm(f[2,3,4], list[3,4,], f[12], f[12])", "passed", ""),
    ("bernoulli(f[30,40], p=0.3)", "passed", ""),
    ("matmul(f[2,3], f[4,5])", "passed", "an invalid call"),
    ("Tensor.add_(f[3], f[2,3])", "passed", "an invalid call"),
    ("max(f[2,0])", "passed", "an invalid call"),
    ("expand_as(d[0], d[3,3])", "failed", "raised no error"),
    ("mode(d[3,0,3], axis=1)", "known", "crashed"),
    ("F.log_sigmoid(h[2,1])", "unsupported", "refused the dtype"),
    ("F.softsign(f[2])", "skipped", "no spec"),
    ("no_such_function(f[2])", "skipped", "has no paddle.no_such_function"),
    ("F.embedding(l[3], f[5,2], max_norm=0.5)", "skipped", "max_norm=0.5"),
    ('divide(f[2], f[2], rounding_mode="floor")', "skipped", "rounding_mode"),
    ("abs(f[2], colour=1)", "skipped", "colour"),
    ('F.pad(f[2], "wide")', "skipped", ""),
    ("abs(f[100000,100000])", "skipped", "too large"),
    ("abs(f[2]", "skipped", "cannot be read"),
    ("F.gelu(f[2,3], True)", "passed", ""),
]


def spelled(short):
    text = re.sub(r"\b([fdhlib])(\[[\d,]*\])", lambda found: f'Tensor({found[2]},"{DTYPES[found[1]]}")', short)
    return "paddle." + re.sub(r"^F\.", "nn.functional.", text)


@pytest.fixture(scope="module")
def replayed(tmp_path_factory):
    """The file is as an editor on Windows saves it, with a blank line after each call."""
    folder = tmp_path_factory.mktemp("lines")
    text = "# calls\r\n" + "".join(f"{spelled(short)} \r\n\r\n" for short, *_ in LINES)
    (folder / "my calls.txt").write_bytes(text.encode("utf-8-sig"))
    command = [sys.executable, "-m", "optest", "replay", "my calls.txt", "--device", "cpu", "--json", "results.json"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True), read_run(folder / "results.json")


@needs_paddle
@pytest.mark.parametrize("at", range(len(LINES)), ids=[short for short, *_ in LINES])
def test_each_line_has_its_result(replayed, at):
    found, (short, status, words) = replayed[1].records[at], LINES[at]
    assert (found["line"], found["call"], found["status"]) == (2 + 2 * at, spelled(short), status), found["message"]
    assert words in found["message"]


@needs_paddle
def test_the_run_is_whole_narrowed_and_summed_up(replayed):
    finished, run = replayed
    assert (finished.returncode, run.planned, run.missing, run.narrowed) == (1, len(LINES), 0, ["ops", "cases"])
    assert run.records[0]["gradients"]
    assert re.search(r"No spec:\n +paddle.nn.functional.softsign +1\n", finished.stdout)
    (failure,) = (each for each in run.records if each["status"] == "failed")
    assert f"rerun: {failure['rerun']}" in finished.stdout
    assert shlex.split(failure["rerun"])[2:] == ["my calls.txt", "--device", "cpu", "--line", str(failure["line"])]


@needs_paddle
def test_the_api_that_the_line_names_is_what_runs(make_suite, run_optest):
    """One method is made wrong, in a suite that has a spec for one more API."""
    spec = """
        inputs: {x: {shape: any}}
        dtypes: [float32]
        reference: x / (1 + abs(x))
        kernels: {paddle: paddle.nn.functional.softsign(x)}
    """
    patch = """
        import sys
        if "optest.backends.isolation.server" in sys.orig_argv:
            import paddle
            paddle.Tensor.digamma = paddle.lgamma
    """
    lines = ["digamma(f[9])", "F.softsign(f[9])", "mode(d[3,0,3], axis=1)", "Tensor.digamma(f[9])"]
    folder = make_suite(
        {"specs/softsign.yaml": spec, "patch/sitecustomize.py": patch, "calls": "\n".join(map(spelled, lines))}
    )
    run_optest("replay", "calls", "--device", "cpu", "--no-known", "--json", "out.json", env={"PYTHONPATH": "patch"})
    results = json.loads((folder / "out.json").read_text())["results"]
    assert [each["status"] for each in results] == ["passed", "passed", "crashed", "failed"]


@needs_paddle
def test_all_that_the_library_says_of_paddle_is_about_an_api_that_it_has():
    catalogue = Catalogue(library())
    explained = {entry.templates[0].api for api in particulars().AMENDMENTS if (entry := catalogue.entry(api))}
    assert explained == set(particulars().AMENDMENTS)
    for op, text in particulars().CALLS:
        entry = catalogue.entry(re.sub(r"^[xy]\.", "paddle.Tensor.", text.partition("(")[0]))
        assert op in [each.op.name for each in entry.templates], text
        for each in entry.templates:
            entry.signature.bind_partial(*each.arguments, **each.keywords)


@pytest.mark.parametrize(
    ("content", "flags", "words"),
    [
        (None, [], "calls: cannot read the calls"),
        (b"\n# nothing\n", [], "calls: there is no call"),
        (b"hello\n", ["--line", "7"], "no call on line 7"),
        (b"hello\n", ["--json", "calls"], "would overwrite"),
        (b"\xff\xfe\x00\x01\n" + b"x" * 200_000 + b"\nend", [], "calls:1: this is not UTF-8"),
    ],
    ids=["absent", "empty", "no such line", "overwritten", "binary"],
)
def test_a_file_with_no_verdict_is_exit_2(make_suite, run_optest, content, flags, words):
    folder = make_suite({} if content is None else {"calls": content})
    finished = run_optest("replay", "calls", *flags)
    assert finished.code == 2 and words in finished.output and "Traceback" not in finished.output
    assert content is None or (folder / "calls").read_bytes() == content
