"""Reading a problem or a solution in the format that its file has."""

from dataclasses import replace
from pathlib import Path

from optest.errors import Place
from optest.ops.problems import definitions, kernelbench, solutions
from optest.ops.problems.model import ModelProgram, Problem, Program


def load_problem(path: Path, name: str, workloads: Path | None) -> Problem:
    """This runs the problem's code."""
    if path.suffix == ".json":
        return definitions.read_definition(path, name, workloads)
    if workloads:
        raise Place(str(path)).error("a KernelBench problem has its own inputs, so it cannot go with --workloads")
    return kernelbench.read_problem(path, name)


def load_solution(path: Path, problem: Problem, device: str) -> Program:
    """This runs none of the solution's."""
    if path.suffix != problem.path.suffix:
        raise Place(str(path)).error(f"a solution of {problem.path.name} is a {problem.path.suffix} file")
    if path.samefile(problem.path):
        return problem.program
    if isinstance(problem.program, ModelProgram):
        return kernelbench.read_solution(path, problem.program)
    return replace(solutions.read_solution(path, device), packed=problem.program.packed)
