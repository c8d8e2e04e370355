"""The forward cases of twenty ops in `optest run`, beside the same cases in a plain parametrised pytest file.

The plain file has optest's shapes, dtypes, attrs, kernels and references, normal values, and `assert_close` with a
tolerance so wide that it never has a failure to word. Both are timed as whole commands, in turns.
Exits 1 if the ratio misses the target.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from optest.backends.sessions import Sessions
from optest.cases.jobs import POOLED
from optest.ops.imports import LIBRARY
from optest.ops.specs.suites import library
from optest.run.selection import Selection, select

TARGET = 1.5
ROUNDS = 3
OPS = (
    *("relu", "gelu", "sigmoid", "exp", "erf", "add", "divide", "maximum", "lerp", "sum"),
    *("mean", "logsumexp", "cumsum", "softmax", "layer_norm", "matmul", "conv2d", "avg_pool2d", "mse_loss", "flip"),
)
PLAIN = """
import json, pathlib
import numpy as np, pytest, scipy.special, torch
{imports}

CASES = json.loads(pathlib.Path(__file__).with_name("cases.json").read_text())
CODE = {{op: [compile(text, op, "eval") for text in texts] for op, texts in {expressions!r}.items()}}

@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("case", CASES, ids=[case["id"] for case in CASES])
def test_forward(case):
    kernel, reference = CODE[case["op"]]
    tensors = {{name: (4 * torch.randn(shape)).to(getattr(torch, dtype)) for name, (shape, dtype) in case["inputs"].items()}}
    arrays = {{name: each.to(torch.complex128 if each.is_complex() else torch.float64).numpy() for name, each in tensors.items()}}
    got = eval(kernel, {{**globals(), **eval(case["scalars"]), **tensors}})
    expected = torch.from_numpy(np.array(eval(reference, {{**globals(), **eval(case["scalars"]), **arrays}})))
    torch.testing.assert_close(got.to(expected.dtype).nan_to_num(0, 0, 0), expected.nan_to_num(0, 0, 0), rtol=1, atol=1e300)
"""  # noqa: E501


def write_plain_file(folder: Path) -> int:
    with Sessions() as sessions:
        chosen = Selection(backends=("torch",), device="cpu", checks=("forward",))
        jobs, _ = select([library().load(op) for op in OPS], chosen, sessions)
    cases = [
        {
            "id": job.id(case),
            "op": job.op.name,
            "inputs": {
                leaf: (shape, case.dtypes.get(leaf, job.dtype))
                for leaf, shape in case.shapes.items()
                if leaf not in case.factors.omitted
            },
            "scalars": repr({"dtype": job.dtype, **case.dims, **case.attrs, **dict.fromkeys(case.factors.omitted)}),
        }
        for job in jobs
        for case in job.cases
        if case.factors.values != POOLED and not case.raises
    ]
    pairs = {job.op.name: (job.kernel.forward, job.op.reference) for job in jobs}
    paths = (path for pair in pairs.values() for each in pair for path in each.paths if len(path) > 2)
    modules = {".".join(path[:-1]) for path in paths if LIBRARY.joinpath(*path[:-1]).with_suffix(".py").exists()}
    expressions = {op: [each.canonical for each in pair] for op, pair in pairs.items()}
    imports = "\n".join(f"import {module}" for module in sorted(modules))
    (folder / "cases.json").write_text(json.dumps(cases))
    (folder / "test_plain.py").write_text(PLAIN.format(imports=imports, expressions=expressions))
    return len(cases)


def seconds(folder: Path, *arguments: str) -> float:
    # Threads would only spin on cases this small, and most of all in the plain file.
    environment = {**os.environ, "PYTHONPATH": str(LIBRARY), "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", *arguments], cwd=folder, env=environment, capture_output=True)
    if done.returncode:
        sys.exit(done.stdout.decode()[-2000:])
    return time.perf_counter() - start


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        count = write_plain_file(folder)
        ours = ("optest", "run", *OPS, "--device", "cpu", "--check", "forward")
        plain_run = ("pytest", "-q", "-p", "no:cacheprovider")
        rounds = [(seconds(folder, *ours), seconds(folder, *plain_run)) for _ in range(ROUNDS)]
    mine, plain = map(statistics.median, zip(*rounds, strict=True))
    print("| cases | optest | plain pytest | ratio |\n|---|---|---|---|")
    print(f"| {count:,} | {mine:.1f} s | {plain:.1f} s | {mine / plain:.2f} |")
    return mine / plain > TARGET


if __name__ == "__main__":
    sys.exit(main())
