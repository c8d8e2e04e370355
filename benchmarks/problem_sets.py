"""The problems in checkouts of KernelBench, FlashInfer-Bench and sol-execbench-rocm, as files that `judge` reads.

Neither checkout of definitions is complete. SOL's `dataset-meta.json` lacks the values of scalars, and FlashInfer-Bench
lacks its stored tensors and most workloads. Such a problem gets stand-ins, and is marked as not `complete`.
"""

import json
import math
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]
_LENGTHS = {"batch_size": 2, "num_seqs": 2, "len_indptr": 3, "len_cu_seqlens": 3, "max_num_pages": 32, "num_pages": 40}
_SCALARS = {"eps": 1e-6, "theta": 1e4, "dropout": 0.0, "_min": 1e-3, "sparsity": 0.9, "offset": 0, "idx": 0}
# Valid offsets and indices for two sequences, in place of the stored tensors.
_STAND_INS = """
def stand_ins(axes, device, inputs={inputs!r}):
    import torch
    made = {{}}
    for name, (shape, dtype) in inputs.items():
        shape, dtype = [axes.get(each) or int(each) for each in shape], getattr(torch, dtype)
        if dtype.is_floating_point:
            made[name] = torch.randn(shape, device=device).to(dtype)
        elif "indptr" in name or name == "cu_seqlens":
            made[name] = torch.tensor([0, 3, 8], dtype=dtype, device=device)
        else:
            made[name] = (torch.arange(torch.Size(shape).numel(), device=device) % 7 + 1).to(dtype).view(shape)
    return made
"""


@dataclass(frozen=True)
class Problem:
    benchmark: str
    path: Path
    complete: bool = True


def checkouts(description: str | None) -> ArgumentParser:
    parser = ArgumentParser(description=description)
    for name in ("kernelbench", "flashinfer", "sol"):
        parser.add_argument(name, type=Path, help="a checkout")
    parser.add_argument("--device", default="cuda")
    return parser


def problems(given: Namespace, folder: Path, workloads: int | None = None) -> list[Problem]:
    """Definitions are written into `folder`, with all their workloads or with so many, spread from small to large."""
    levels = (sorted((given.kernelbench / "KernelBench" / level).glob("*.py")) for level in ("level1", "level2"))
    found = [Problem("KernelBench", path) for level in levels for path in level]
    for benchmark, definition, lines, complete in (*_flashinfer(given.flashinfer), *_sol(given.sol)):
        lines.sort(key=lambda line: math.prod(line.get("workload", line)["axes"].values()))
        if workloads and len(lines) > workloads:
            lines = [lines[at * (len(lines) - 1) // max(workloads - 1, 1)] for at in range(workloads)]
        (own := folder / benchmark / definition["name"]).mkdir(parents=True, exist_ok=True)
        (own / "definition.json").write_text(json.dumps(definition))
        (own / "workload.jsonl").write_text("\n".join(map(json.dumps, lines)))
        found.append(Problem(benchmark, own / "definition.json", complete))
    return found


def _flashinfer(checkout: Path) -> Iterator[tuple[str, Json, list[Json], bool]]:
    root = checkout / "flashinfer_trace"
    for path in sorted(root.glob("definitions/*/*.json")):
        definition, listed = json.loads(path.read_text()), root / "workloads" / path.parent.name / f"{path.stem}.jsonl"
        if listed.exists() and "safetensors" not in (text := listed.read_text()):
            yield "FlashInfer-Bench", definition, [json.loads(line) for line in text.splitlines() if line], True
        else:
            yield "FlashInfer-Bench", *_with_stand_ins(definition), False


def _with_stand_ins(definition: Json) -> tuple[Json, list[Json]]:
    tensors = {at: (each["shape"], each["dtype"]) for at, each in definition["inputs"].items() if each["shape"]}
    reference = definition["reference"] + "\n" + _STAND_INS.format(inputs=tensors)
    axes = {name: _LENGTHS.get(name, 8) for name, axis in definition["axes"].items() if axis["type"] == "var"}
    line = {"axes": axes, "inputs": {name: {"type": "custom"} for name in tensors} | _scalars(definition)}
    return definition | {"reference": reference, "custom_inputs_entrypoint": "stand_ins"}, [line]


def _scalars(definition: Json) -> Json:
    def value(name: str, dtype: str) -> float:
        usual = True if dtype == "bool" else 8 if "int" in dtype else 0.5
        return next((each for part, each in _SCALARS.items() if part in name), usual)

    numbers = {name: each["dtype"] for name, each in definition["inputs"].items() if each["shape"] is None}
    return {name: {"type": "scalar", "value": value(name, dtype)} for name, dtype in numbers.items()}


def _sol(checkout: Path) -> Iterator[tuple[str, Json, list[Json], bool]]:
    for name, definition in json.loads((checkout / "reference/dataset-meta.json").read_text())["problems"].items():
        definition["name"], lines, scalars = name, definition.pop("workloads"), _scalars(definition)
        if "def get_inputs" in definition["reference"]:
            definition["custom_inputs_entrypoint"], scalars = "get_inputs", {}
        elif name.startswith("FlashInfer") and any("indptr" in each for each in definition["inputs"]):
            yield "SOL-ExecBench", *_with_stand_ins(definition), False
            continue
        yield "SOL-ExecBench", definition, [_with_scalars(line, scalars, definition) for line in lines], not scalars


def _with_scalars(line: Json, scalars: Json, definition: Json) -> Json:
    """One that is named after an axis has that one's length."""
    lengths = {name: axis["value"] for name, axis in definition["axes"].items() if "value" in axis} | line["axes"]
    named = {f"{name}_scalar": {"type": "scalar", "value": each} for name, each in lengths.items()}
    return line | {"inputs": {name: named.get(name, each) for name, each in scalars.items()}}
