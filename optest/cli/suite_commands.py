"""`optest list`, `lint` and `generate`."""

import json
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from optest.cli.choices import chosen_specs
from optest.cli.generation import FOLDER, generate_tests, refresh_schema
from optest.errors import OptestError, shortened
from optest.ops.imports import INSTALLED_LIBRARY
from optest.ops.specs.schema import SCHEMA_FILE
from optest.ops.specs.settings import read_settings
from optest.ops.specs.suites import library, open_suite
from optest.report.coverage import coverage
from optest.report.findings import counted
from optest.report.markup import columns, harmless, show
from optest.run.lint import lint_known_issues, lint_spec
from optest.run.parallel import on_workers


def list_ops(arguments: Namespace) -> int:
    specs = chosen_specs(open_suite(arguments.specs), arguments.ops)
    keys = ("aliases", "family", "dtypes", "backends")
    if arguments.json:
        print(json.dumps([{"op": op.name} | {key: getattr(op, key) for key in keys} for op in specs], indent=2))
        return 0
    rows = [("op", "family", "backends", "dtypes")]
    rows += [(op.name, op.family, " ".join(op.backends), " ".join(op.dtypes)) for op in specs]
    show(columns(rows, left=4))
    return 0


def lint(arguments: Namespace) -> int:
    suite = open_suite(arguments.specs)
    ops = arguments.ops or list(suite.paths)

    def of_op(at: int) -> Iterator[tuple[int, str]]:
        return ((at, each) for each in _problem(lambda: lint_spec(suite.resolve(ops[at]))))

    found = on_workers(of_op, range(len(ops)), arguments.workers)
    problems = dict.fromkeys(problem for _, problem in sorted(found))
    steps: list[Callable[[], object]] = [partial(chosen_specs, suite, arguments.ops)]
    steps += [partial(read_settings, suite.root), partial(lint_known_issues, suite)]
    if arguments.coverage:
        steps += [partial(lambda op: show(coverage(suite.resolve(op))), op) for op in ops]
    problems |= dict.fromkeys(problem for step in steps for problem in _problem(step))
    for problem in problems:
        print(harmless(problem), file=sys.stderr)
    print(f"{counted(len(ops), 'spec')}, {counted(len(problems), 'problem')}")
    return 2 if problems else 0


def _problem(step: Callable[[], object]) -> Iterator[str]:
    try:
        step()
    except OptestError as error:
        yield str(error)


def generate(arguments: Namespace) -> int:
    suite = open_suite(arguments.specs)
    is_borrowed = suite == library() and arguments.specs is None and not Path.cwd().is_relative_to(suite.root)
    if suite.root == INSTALLED_LIBRARY or is_borrowed:
        raise OptestError("there is no specs/ folder here to generate tests from; name one with --specs")
    chosen_specs(suite, arguments.ops)
    print(f"{counted(generate_tests(suite), 'test file')} in {shortened(suite.root / FOLDER)}")
    if refresh_schema(suite):
        print(f"wrote {shortened(suite.folder / SCHEMA_FILE)}")
    return 0
