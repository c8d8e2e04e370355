"""`optest list`, `lint` and `generate`."""

import json
import sys
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path

from optest.doors.choices import chosen_specs
from optest.doors.generation import FOLDER, generate_tests, refresh_schema
from optest.engine.lint import lint_known_issues, lint_spec
from optest.errors import OptestError, shortened
from optest.reports.findings import counted
from optest.reports.markup import columns, harmless, show
from optest.specs.imports import INSTALLED_LIBRARY
from optest.specs.schema import SCHEMA_FILE
from optest.specs.settings import read_settings
from optest.specs.suites import library, open_suite


def list_ops(arguments: Namespace) -> int:
    specs = chosen_specs(open_suite(arguments.specs), arguments.ops)
    keys = ("op", "aliases", "family", "dtypes", "backends")
    if arguments.json:
        print(json.dumps([{key: getattr(spec, key) for key in keys} for spec in specs], indent=2))
        return 0
    rows = [("op", "family", "backends", "dtypes")]
    rows += [(spec.op, spec.family, " ".join(spec.backends), " ".join(spec.dtypes)) for spec in specs]
    show(columns(rows, left=4))
    return 0


def lint(arguments: Namespace) -> int:
    suite = open_suite(arguments.specs)
    ops = arguments.ops or list(suite.paths)
    steps: list[Callable[[], object]] = [partial(lambda op: lint_spec(suite.resolve(op)), op) for op in ops]
    steps += [partial(chosen_specs, suite, arguments.ops), partial(read_settings, suite.root)]
    steps.append(partial(lint_known_issues, suite))
    problems: dict[str, None] = {}
    for step in steps:
        try:
            step()
        except OptestError as error:
            problems[str(error)] = None
    for problem in problems:
        print(harmless(problem), file=sys.stderr)
    print(f"{counted(len(ops), 'spec')}, {counted(len(problems), 'problem')}")
    return 2 if problems else 0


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
