"""A benchmark's problem and a solution of it, whatever files they were read from."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from optest.ops.problems.tolerances import BenchmarkRule


@dataclass(frozen=True)
class ModelProgram:
    """A module class. As in KernelBench, its file is run among the names that the problem's file has defined."""

    problem: tuple[str, str]  # a path and its text
    solution: tuple[str, str] | None  # without one, the problem's own class


@dataclass(frozen=True)
class FunctionProgram:
    sources: Mapping[str, str]  # by relative path
    file: str
    function: str
    fills_outputs: bool = False  # they follow the inputs as arguments
    binding: str | None = None  # of C++ or CUDA: `torch` or `tvm-ffi`
    flags: Mapping[str, list[str]] = field(default_factory=dict)  # by the keywords of torch's `load`
    packed: tuple[int, ...] = ()  # the places of its float4 arguments


Program = ModelProgram | FunctionProgram  # all that a solution's process needs to build it


@dataclass(frozen=True)
class Workload:
    """One size of a problem."""

    draw: Callable[[int, str], list[Any]]  # the arguments of a call, from a seed and on a device
    rule: BenchmarkRule
    fixed: tuple[int, ...] = ()  # the places of the tensors that have no variable axis


@dataclass(frozen=True, eq=False)
class Problem:
    name: str
    path: Path
    digest: str
    build: Callable[[int], Callable[..., Any]]  # the reference, with the parameters that a seed gives it
    workloads: Sequence[Workload]
    program: Program  # the reference as a solution of itself


def digest_of(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def fills_outputs(program: Program) -> bool:
    return isinstance(program, FunctionProgram) and program.fills_outputs


def needs_compiler(program: Program) -> bool:
    """By the look of its source."""
    if isinstance(program, FunctionProgram):
        return bool(program.binding) or any("cpp_extension" in each for each in program.sources.values())
    return bool(program.solution and "cpp_extension" in program.solution[1])


def contents_of(program: Program) -> object:
    """Without the places of its files."""
    return program if isinstance(program, FunctionProgram) else (program.problem[1], (program.solution or "")[1:])
