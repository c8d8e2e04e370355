"""`optest new`: a spec, a reference and a kernel that pass, and whatever else the folder lacks to be a suite."""

import contextlib
import keyword
import os
import re
import shlex
import tomllib
import unicodedata
from argparse import Namespace
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

from optest.cli.generation import FOLDER, render
from optest.errors import OptestError, shortened
from optest.ops.imports import INSTALLED_LIBRARY, LIBRARY
from optest.ops.specs.discovery import optest_table, project_root, settings_file
from optest.ops.specs.folders import yaml_files
from optest.ops.specs.schema import SCHEMA_FILE, schema_text
from optest.ops.specs.settings import read_settings
from optest.ops.specs.suites import Suite, library

_BACKENDS = ("torch", "paddle", "jax", "c")  # those with a template, by preference
_IMPORTED = ("np", "numpy", "torch", "paddle", "jax")
_LONGEST_NAME = 64
_TABLE = "[tool.optest]"


def new(arguments: Namespace) -> int:
    name = arguments.name
    _require_usable(name)
    suite, folder = _destination(arguments.specs)
    _require_free(name, suite)
    root, settings = suite.root, suite.root / "pyproject.toml"
    optest_table(settings)  # a broken file cannot be added to
    wanted = read_settings(root).backends
    backend = next(each for each in (*wanted, *_BACKENDS) if each in _BACKENDS and (each == "c" or find_spec(each)))
    # The library imports only its `reference` and its `bindings`.
    module = f"bindings.{backend}.{name}" if root == LIBRARY else f"{name}_kernel"
    source = module.replace(".", "/") + (".c" if backend == "c" else ".py")
    schema = suite.folder / SCHEMA_FILE
    paths = {"spec": folder / f"{name}.yaml", "reference": root / f"reference/{name}.py", "kernel": root / source}
    facts = {"name": name, "backend": backend, "module": module, "source": source}
    files = {
        paths["spec"]: render("new/spec.yaml.jinja", schema=os.path.relpath(schema, folder), **facts),
        paths["reference"]: render("new/reference.py.jinja", **facts),
        paths["kernel"]: render(f"new/{backend}.jinja", **facts),
    }
    _require_room(paths["reference"], paths["kernel"])
    ignored = f"{FOLDER}/\n__pycache__/\nresults.json*\n"
    shared = {schema: schema_text(), settings: f"{_TABLE}\n", root / ".gitignore": ignored}
    if inherits := settings_file(root) not in (None, settings):
        del shared[settings]  # a table here would hide the settings of a project above
    files |= {path: text for path, text in shared.items() if not os.path.lexists(path)}
    additions = {} if settings in files or inherits else _table_to_add(settings)
    built_in = library().find(name)
    _write(files, additions)
    print(*(f"wrote {shortened(path)}" for path in files), sep="\n")
    for path in additions:
        print(f"added {_TABLE} to {shortened(path)}")
    override = backend if wanted and backend not in wanted else None
    steps = render(
        "new/next_steps.txt.jinja",
        files={role: shortened(path) for role, path in paths.items()},
        run=_run_command(name, suite, override),
        pytest=_pytest_command(suite, override),
        built_in=built_in,
        **facts,
    )
    print(steps, end="")
    return 0


def _require_usable(name: str) -> None:
    # Python would read a name in any other normal form as another name than its file has.
    if not (name.isidentifier() and name[0].isalpha() and unicodedata.is_normalized("NFKC", name)):
        hint = "; --specs names the folder" if "/" in name else ""
        raise OptestError(f"{name!r} cannot name a function: use a letter, then letters, digits and _{hint}")
    if len(name) > _LONGEST_NAME:
        raise OptestError(f"a name is limited to {_LONGEST_NAME} characters")
    if keyword.iskeyword(name):
        raise OptestError(f"{name!r} is a Python keyword; choose another name, such as my_{name}")
    if name in _IMPORTED:
        raise OptestError(f"a function {name} would shadow the module of that name; choose another")
    if re.fullmatch(r"test(_.*)?|.*_test|conftest", name):
        raise OptestError(f"pytest would take the files of {name!r} for tests; choose another name, such as my_op")


def _destination(given: Path | None) -> tuple[Suite, Path]:
    """The suite, and the folder in it that gets the spec."""
    if given is None:
        root = project_root(Path.cwd())
        if root is None and Path.cwd().name == "specs" and os.path.exists("../pyproject.toml"):
            root = Path.cwd().parent
        given = Path(shortened((root or Path.cwd()) / "specs"))
    folder = Path(os.path.realpath(given.parent), given.name) if given.name not in ("", "..") else given.resolve()
    if os.path.lexists(folder) and not os.path.isdir(folder):
        raise OptestError(f"{given} is not a folder")
    if os.path.isdir(folder / "specs"):  # a suite's own folder, as `optest run` takes it
        return Suite(folder / "specs"), folder / "specs"
    if given.parent.name == "specs":  # a family
        return Suite(folder.parent), folder
    is_project = folder == Path.cwd() or os.path.exists(folder / "pyproject.toml")
    if folder.name == "specs" or (not is_project and os.path.isdir(folder) and yaml_files(folder)):
        return Suite(folder), folder
    # pytest finds specs only under that name, so any other folder becomes a suite's.
    return Suite(folder / "specs"), folder / "specs"


def _require_free(name: str, suite: Suite) -> None:
    if suite.root == INSTALLED_LIBRARY:
        raise OptestError("that is optest's installed library; name a folder of your own")
    if not os.path.isdir(suite.folder):
        return
    if name in suite.paths:
        raise OptestError(f"{shortened(suite.paths[name])} already exists; nothing was written")
    try:
        owner = suite.find(name)
    except OptestError:
        return  # a half-edited spec is no reason to refuse another
    if owner:
        raise OptestError(f"{name} is already an alias, in {shortened(owner.path)}; nothing was written")


def _require_room(reference: Path, kernel: Path) -> None:
    for path in (reference, kernel):
        if os.path.lexists(path):
            raise OptestError(f"{shortened(path)} already exists; nothing was written")
    # Python imports only one of a module and a package that share a name.
    for path in (reference.parent.with_suffix(".py"), reference.with_suffix(""), kernel.with_suffix("")):
        if os.path.isdir(path) or (path.suffix and os.path.exists(path)):
            raise OptestError(f"{shortened(path)} and a new module would shadow each other; nothing was written")
    if kernel.suffix == ".py" and kernel.stem.endswith("_kernel") and find_spec(kernel.stem):
        raise OptestError(f"{kernel.name} would shadow an installed module; choose another name")


def _table_to_add(settings: Path) -> dict[Path, str]:
    """What to append to an existing pyproject.toml: nothing, if TOML would not take the header there."""
    if not settings.is_file():
        return {}
    text = settings.read_bytes().decode("utf-8-sig")
    newline = "\r\n" if "\r\n" in text else "\n"
    addition = f"{newline * (1 if text.endswith(newline) else 2) if text else ''}{_TABLE}{newline}"
    try:
        tomllib.loads(text + addition)
    except tomllib.TOMLDecodeError:
        return {}
    return {settings: addition}


def _write(files: Mapping[Path, str], additions: Mapping[Path, str]) -> None:
    """All of it, or none."""
    with contextlib.ExitStack() as undo:
        try:
            for path, text in files.items():
                for folder in reversed(path.parents):
                    if not folder.is_dir():
                        folder.mkdir()
                        undo.callback(folder.rmdir)
                with path.open("xb") as file:
                    undo.callback(path.unlink)
                    file.write(text.encode())
            for path, text in additions.items():
                with path.open("ab") as file:
                    undo.callback(os.truncate, path, file.tell())
                    file.write(text.encode())
        except OSError as error:
            cause = f"{shortened(error.filename or path)}: {error.strerror}"
            raise OptestError(f"cannot write {cause}; nothing was written") from None
        undo.pop_all()


def _run_command(name: str, suite: Suite, backend: str | None) -> str:
    nearest = (project_root(Path.cwd()) or Path.cwd()) / "specs"
    specs = [] if suite.folder == nearest else ["--specs", shortened(suite.folder)]
    return shlex.join(["optest", "run", name, *specs, *(["--backend", backend] if backend else [])])


def _pytest_command(suite: Suite, backend: str | None) -> str | None:
    if suite.folder.name != "specs" or not settings_file(suite.root):
        return None
    folder = [] if suite.root == project_root(Path.cwd()) else [shortened(suite.root)]
    return shlex.join(["pytest", *folder, *([f"--optest-backend={backend}"] if backend else [])])
