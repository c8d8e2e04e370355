"""The workloads of a FlashInfer-Bench or SOL-ExecBench definition."""

import math
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import torch

from optest.errors import Place
from optest.files import read_text
from optest.ops import limits
from optest.ops.problems import float4
from optest.ops.problems.axes import lengths_of, varying_axes
from optest.ops.problems.fields import Field, parsed
from optest.ops.problems.guesses import guessed
from optest.ops.problems.model import Workload
from optest.ops.problems.sources import blamed, seed_everything
from optest.ops.problems.stored import stored_tensor
from optest.ops.problems.tolerances import BenchmarkRule
from optest.ops.problems.weights import without
from optest.ops.tracing.tensors import as_bytes

Custom = Callable[[dict[str, Any], torch.device], Any]  # makes all the inputs, from the axes and the scalars
_FLASHINFER_RULE = BenchmarkRule("FlashInfer-Bench", draws=3)
_SOL_DRAWS = 10


def workload_lines(definition: Path, name: str, given: Path | None) -> list[Field]:
    """Each distinct workload. FlashInfer-Bench wraps one in a trace, and SOL-ExecBench does not."""
    if not (path := given or next(filter(Path.is_file, _usual_files(definition.absolute(), name)), None)):
        cause = f"found no workload.jsonl beside it, and no {name}.jsonl in the data set's workloads/"
        raise Place(str(definition)).error(f"{cause}; name the file with --workloads")
    found: dict[str, Field] = {}
    for number, text in enumerate(read_text(path).split("\n"), 1):
        if text.strip():
            line = parsed(text, str(path), number)
            if not (trace := line.get("workload")) or line["definition"].text() == name:
                found.setdefault(repr((trace or line).value), trace or line)
    if not found:
        raise Place(str(path)).error(f"it has no workload of {name}")
    return [*found.values()]


def _usual_files(definition: Path, name: str) -> Iterator[Path]:
    yield from (definition.with_suffix(".jsonl"), definition.with_name("workload.jsonl"))
    for folder in (each for each in definition.parents if each.name == "definitions"):
        yield from (each for each in sorted(folder.with_name("workloads").rglob("*.jsonl")) if each.stem == name)


def read_workload(line: Field, definition: Field, custom: Custom | None) -> Workload:
    inputs, sources = definition["inputs"].items(), line["inputs"].items()
    lengths = lengths_of(definition["axes"], line["axes"], inputs)
    kinds = {
        name: each["type"].choice("type of input", ("random", "scalar", "safetensors", "custom"))
        for name, each in sources.items()
    }
    scalars = {name: sources[name]["value"].scalar() for name, kind in kinds.items() if kind == "scalar"}
    for name, kind in kinds.items():
        if name not in inputs:
            raise sources[name].error("the definition has no such input")
        if kind == "custom" and not custom:
            raise sources[name]["type"].error("the definition has no `custom_inputs_entrypoint`")
    shapes = {name: _shape(each, lengths) for name, each in inputs.items()}
    varying = varying_axes(definition["axes"])
    forms = (each.get("shape") for each in inputs.values())
    fixed = tuple(at for at, each in enumerate(forms) if each and not varying & {*each.value})
    sizes = [math.prod(each or ()) for each in shapes.values()]
    for counted, most in ((without(sizes, fixed), limits.LISTED_ELEMENTS), (sizes, limits.PROBLEM_ELEMENTS)):
        if sum(counted) > most:
            raise line["axes"].error(f"the inputs would have {sum(counted):,} elements; the limit is {most:,}")

    def made(name: str, device: str) -> Any:
        dtype, shape = inputs[name]["dtype"].value, shapes[name]
        if kinds.get(name) == "safetensors":
            tensor = stored_tensor(sources[name], dtype, shape or ())
        elif dtype in float4.NAMES and shape and shape[-1] % 2:
            raise inputs[name]["shape"].error(f"float4 comes in pairs, and its last axis has a length of {shape[-1]}")
        else:
            tensor = _random(dtype, shape or (), device)
            if shape and not line.path and tensor.is_floating_point() and tensor.itemsize > 1:
                description = inputs[name].get("description")
                tensor = guessed(name, description.text() if description else "", tensor)
        return tensor.item() if shape is None else tensor.to(device)

    def draw(seed: int, device: str) -> list[Any]:
        seed_everything(seed)
        with blamed(definition.place.file, "drawing the inputs"):
            values = dict(scalars)
            if custom and (not kinds or "custom" in kinds.values()):
                values |= _custom_inputs(custom({**lengths, **scalars}, torch.device(device)), definition, scalars)
            return [_placed(values[name], device) if name in values else made(name, device) for name in inputs]

    return Workload(draw, _FLASHINFER_RULE if line.path else _sol_rule(line.get("tolerance")), fixed)


def _shape(tensor: Field, lengths: Mapping[str, int]) -> tuple[int, ...] | None:
    """None for a Python number."""
    if not (axes := tensor.get("shape")):
        return None
    return tuple(lengths[each.value] if each.value in lengths else int(each.value) for each in axes.members())


def _custom_inputs(made: Any, definition: Field, scalars: Mapping[str, Any]) -> Mapping[str, Any]:
    for name, tensor in definition["inputs"].items().items():
        if not isinstance(made, Mapping) or not (name in made or name in scalars):
            raise definition["custom_inputs_entrypoint"].error(f"it must return a dict that has {name!r}")
        if tensor["dtype"].value in float4.NAMES and getattr(made.get(name), "itemsize", 0) != 1:
            raise tensor["dtype"].error("`custom_inputs_entrypoint` must give float4 as bytes of two codes each")
    return made


def _placed(value: Any, device: str) -> Any:
    return as_bytes(value).detach().to(device) if isinstance(value, torch.Tensor) else value


def _random(name: str, shape: tuple[int, ...], device: str) -> torch.Tensor:
    if name in float4.NAMES:  # as in SOL-ExecBench, its shape counts codes and not bytes
        return float4.packed(torch.randn(shape, device=device))
    dtype = getattr(torch, name)
    if dtype.is_floating_point and dtype.itemsize > 1:
        return torch.randn(shape, dtype=dtype, device=device)
    if dtype.is_floating_point:
        return torch.randn(shape, device=device).clamp_(-2, 2).to(dtype)
    low, high = (0, 2) if dtype == torch.bool else (torch.iinfo(dtype).min, torch.iinfo(dtype).max + 1)
    return torch.randint(max(low, -1024), min(high, 1024), shape, dtype=dtype, device=device)


def _sol_rule(tolerance: Field | None) -> BenchmarkRule:
    def size(key: str, default: float) -> float:
        return given.size() if tolerance and (given := tolerance.get(key)) else default

    allows = tolerance and tolerance.get("allow_negative_inf")
    return BenchmarkRule(
        "SOL-ExecBench",
        _SOL_DRAWS,
        size("max_atol", 1e-2),
        size("max_rtol", 1e-2),
        size("required_matched_ratio", 0.99),
        size("max_error_cap", math.inf),
        bool(allows and allows.flag()),
    )
