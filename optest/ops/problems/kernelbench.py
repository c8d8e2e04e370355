"""KernelBench: a Python file with `Model`, `get_inputs` and `get_init_inputs`, and one with `ModelNew`."""

from pathlib import Path
from types import ModuleType
from typing import Any

import torch

from optest.errors import Place
from optest.files import read_text
from optest.ops.examples.arguments import mapped
from optest.ops.problems.model import ModelProgram, Problem, Workload, digest_of
from optest.ops.problems.sources import blamed, run_source, seed_everything
from optest.ops.problems.tolerances import BenchmarkRule

_DRAWS = 5
RULE = BenchmarkRule("KernelBench", _DRAWS, 1e-4, 1e-4)
RULE_IN_16_BITS = BenchmarkRule("KernelBench", _DRAWS, 1e-2, 1e-2)


def read_problem(path: Path, name: str) -> Problem:
    file, text = str(path.absolute()), read_text(path)
    with blamed(file, "the problem"):
        module = run_source(ModuleType("optest_problem"), file, text)
    for needed in ("Model", "get_inputs", "get_init_inputs"):
        if not callable(getattr(module, needed, None)):
            raise Place(file).error(f"`{needed}` is missing; a problem has Model, get_inputs and get_init_inputs")

    def build(seed: int) -> torch.nn.Module:
        with blamed(file, "`Model(*get_init_inputs())`"):
            return constructed(module.Model, module.get_init_inputs, seed)

    def draw(seed: int, device: str) -> list[Any]:
        seed_everything(seed)
        with blamed(file, "`get_inputs`"), torch.device(device):
            inputs = module.get_inputs()
        if not isinstance(inputs, list | tuple):
            raise Place(file).error(f"`get_inputs` must return a list, not {type(inputs).__name__}")
        return mapped([*inputs], lambda _, each: each.detach().to(device) if torch.is_tensor(each) else each)

    return Problem(name, path, digest_of(text), build, [Workload(draw, RULE)], ModelProgram((file, text), None))


def read_solution(path: Path, problem: ModelProgram) -> ModelProgram:
    """It is only read here. The problem's own file is a solution too."""
    text = read_text(path)
    return problem if text == problem.problem[1] else ModelProgram(problem.problem, (str(path.absolute()), text))


def constructed(model: Any, get_init_inputs: Any, seed: int) -> torch.nn.Module:
    """On the CPU and in training mode. Two classes get the same weights if they draw them in the same order."""
    seed_everything(seed)
    arguments = get_init_inputs()
    seed_everything(seed)
    with torch.no_grad():
        made = model(*arguments)
    if not isinstance(made, torch.nn.Module):
        raise TypeError(f"{type(made).__name__} is no torch.nn.Module")
    return made.requires_grad_(False)
