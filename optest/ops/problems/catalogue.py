"""Finding problems and solutions in files and folders, and which belong together. No file is run here."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from optest.errors import OptestError, Place, shortened

_GENERATED = re.compile(r"level_?(\d+)_problem_(\d+)(_|$)")  # as KernelBench's scripts name a solution


@dataclass(frozen=True)
class Submission:
    """A solution's file with its problem's. Each name is distinct, and safe in an id."""

    name: str
    path: Path
    problem_name: str
    problem: Path | None  # None if no problem fits


@dataclass(frozen=True)
class _File:
    path: Path
    name: str
    is_problem: bool
    is_solution: bool
    definition: str = ""  # the one that a JSON solution names


def submissions(problem: Path, solutions: Sequence[Path]) -> list[Submission]:
    """Those of one problem are together."""
    for path in (problem, *solutions):
        if not path.exists():
            raise Place(str(path)).error("there is no such file or folder")
        if not path.is_dir() and not (path.is_file() and path.suffix in (".py", ".json")):
            raise Place(str(path)).error("expected a .py file, a .json file or a folder")
    problems = [each for each in _files(problem) if each.is_problem or problem.is_file()]
    if not problems:
        raise Place(str(problem)).error("it holds no KernelBench problem and no definition")
    names = dict(zip((each.path for each in problems), _distinct(problems), strict=True))
    found: dict[Path, tuple[_File, _File | None]] = {}
    for given in solutions:
        for file, own in _paired(given, problems, problem.is_file()):
            found.setdefault(file.path.resolve(), (file, own))
    if not found:
        raise OptestError(f"found no solution of {shortened(problem)} in {', '.join(map(shortened, solutions))}")
    pairs = zip(_distinct([file for file, _ in found.values()]), found.values(), strict=True)
    made = (
        Submission(name, file.path, names[own.path] if own else "unknown", own.path if own else None)
        for name, (file, own) in pairs
    )
    return sorted(made, key=lambda each: each.problem_name)


def _paired(given: Path, problems: Sequence[_File], is_named: bool) -> Iterator[tuple[_File, _File | None]]:
    """A problem that was named alone takes every solution that is not another's."""
    files = list(_files(given))
    known = [*problems, *(each for each in files if each.is_problem and is_named and given.is_dir())]
    for file in files:
        own = _problem_of(file, known)
        if given.is_dir() and not (file.is_solution or (own and not file.is_problem)):
            continue
        is_free = not (own or file.definition) and file.path.suffix == problems[0].path.suffix
        if not is_named or own is problems[0]:
            yield file, own
        elif given.is_file() or (is_free and not _GENERATED.match(file.name)):
            yield file, problems[0]


def _problem_of(file: _File, problems: Sequence[_File]) -> _File | None:
    alike = [each for each in problems if each.path.suffix == file.path.suffix]
    if file.definition:
        return next((each for each in alike if each.name == file.definition), None)
    if generated := _GENERATED.match(file.name):
        due = f"level{generated[1]}", generated[2]
        return next((e for e in alike if (e.path.absolute().parent.name, e.name.partition("_")[0]) == due), None)
    folders = file.path.absolute().parent.parts
    fitting = [
        each for each in alike if each.name in folders or re.match(rf"{re.escape(each.name)}($|\W|_)", file.name)
    ]
    return max(fitting, key=lambda each: (len(each.name), each.path.parent.name in folders), default=None)


def _files(given: Path) -> Iterator[_File]:
    for path in sorted(given.rglob("*")) if given.is_dir() else [given]:
        is_hidden = any(part.startswith(".") for part in path.relative_to(given).parts)
        if path.suffix in (".py", ".json") and path.is_file() and not is_hidden:
            yield _described(path)


def _described(path: Path) -> _File:
    """By the look of it. A file that is damaged still has to be listed, so that it gets its message."""
    text = ""
    with suppress(OSError):
        text = path.read_text("utf-8-sig", errors="replace")
    if path.suffix == ".py":
        is_solution = "ModelNew" in text
        return _File(path, path.stem, bool(re.search(r"(?m)^class Model\b", text)) and not is_solution, is_solution)
    document: Any = None
    with suppress(ValueError, RecursionError):
        document = json.loads(text)
    texts = {key: each for key, each in document.items() if type(each) is str} if isinstance(document, dict) else {}
    is_solution = '"entry_point"' in text or ('"definition"' in text and '"sources"' in text)
    is_solution = is_solution and not (isinstance(document, dict) and "results" in document)
    file = _File(path, texts.get("name") or path.stem, '"axes"' in text and '"reference"' in text, is_solution)
    return replace(file, definition=texts.get("definition", ""))


def _distinct(files: Sequence[_File]) -> list[str]:
    """Files of one name get their folder's too, and if that is not enough, a number."""
    counts, taken, names = Counter(each.name for each in files), Counter[str](), []
    for file in files:
        name = file.name if counts[file.name] == 1 else f"{file.path.absolute().parent.name}.{file.name}"
        taken[name := re.sub(r"[^\w.-]+", "_", name)[:200]] += 1
        names.append(name if taken[name] == 1 else f"{name}+{taken[name]}")
    return names
