"""The manual is true: its walk-throughs run as shown, its specs load, its commands parse and its links lead somewhere.

In a page that is run, a block that starts with `# PATH` is a file to write, and a `diff` edits one of those. In a
`console` block each `$` command must exit with 0 or as its comment says, and print the lines below it in that order.
There `...` stands for anything.
"""

import os
import re
import shlex
from importlib.util import find_spec
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
import yaml
from markdown_it import MarkdownIt

from optest.cli.main import _parser
from optest.ops.specs.schema import schema
from optest.ops.specs.suites import Suite

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("examples/*/README.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
RUN_AS_SHOWN = {
    "README": ["torch"],
    "docs/tutorial": ["torch"],
    "docs/failures": ["torch"],
    "docs/migrating": ["torch", "paddle"],
}


def tokens(page):
    for token in MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8")):
        yield from (token, *(token.children or ()))


def blocks(page):
    return [(token.info, token.content) for token in tokens(page) if token.type == "fence"]


def shows(output, lines):
    patterns = (".*".join(re.escape(" ".join(part.split())) for part in line.split("...")) for line in lines)
    printed = (" ".join(line.split()) for line in output.splitlines())
    return all(any(re.fullmatch(pattern, line) for line in printed) for pattern in patterns if pattern)


def run_console(text, run_python):
    for step in re.split(r"(?m)^\$ ", text)[1:]:
        command, *lines = step.splitlines()
        program, *words = shlex.split(command, comments=True)
        finished = run_python(*{"python": [], "optest": ["-m", "optest"], "pytest": ["-m", "pytest"]}[program], *words)
        status = re.search(r"# exits with (\d+)", command)
        assert finished.code == (int(status[1]) if status else 0), f"$ {command}\n{finished.output}"
        assert shows(finished.output, lines), f"the page shows\n$ {step}\nbut it printed\n{finished.output}"


def apply_diff(text, paths):
    old, new = ("".join(line[1:] for line in text.splitlines(True) if line[0] != other) for other in "+-")
    (path,) = (path for path in paths if old in path.read_text())
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize(("name", "frameworks"), RUN_AS_SHOWN.items())
def test_a_page_runs_as_shown_in_an_empty_folder(name, frameworks, tmp_path, run_python, monkeypatch):
    if missing := [each for each in frameworks if not find_spec(each)]:
        pytest.skip(f"{missing[0]} is not installed")
    # An edit that keeps a file's size, within a second, would be hidden by its cached bytecode.
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setenv("COLUMNS", "120")
    for variable in [each for each in os.environ if each.startswith("GITHUB_")]:
        monkeypatch.delenv(variable)
    written, shown = [], blocks(ROOT / f"{name}.md")
    assert "console" in dict(shown)
    for language, text in shown:
        if language == "console":
            run_console(text, run_python)
        elif language == "diff":
            apply_diff(text, written)
        elif named := re.match(r"# ([\w/]+\.\w+)\n", text):
            written.append(path := tmp_path / named[1])
            path.parent.mkdir(exist_ok=True)
            path.write_text(text)


def test_shown_output_must_be_printed_whole_and_in_order():
    assert shows("a  1\nother\n2 passed", ["a ...", "", "... passed"])
    assert not shows("a\nb", ["b", "a"])
    assert not shows("2 passed, 1 failed", ["... passed"])


def test_every_whole_spec_loads_and_fits_the_schema(tmp_path):
    texts = [(page, text) for page in PAGES for language, text in blocks(page) if language == "yaml"]
    whole = [(page, text) for page, text in texts if re.search(r"(?m)^(extends|reference):", text)]
    assert len(whole) > 5
    (tmp_path / "specs").mkdir()
    for number, (page, text) in enumerate(whole):
        for source in re.findall(r"source: ([\w.]+)", text):
            (tmp_path / source).touch()
        (tmp_path / f"specs/{page.stem}_{number}.yaml").write_text(text)
        assert Suite(tmp_path / "specs").load(f"{page.stem}_{number}").dtypes
        pytest.importorskip("jsonschema").Draft7Validator(schema()).validate(yaml.safe_load(text))


def commands(page):
    """The words after `optest` in each command, and whether it is only mentioned in a sentence."""
    for token in tokens(page):
        if token.type in ("fence", "code_inline"):
            text = token.content.replace("\\\n", " ")
            for line in re.findall(r"(?m)(?:^[$ ]*(?:\w+=\S+ )*|rerun: |run: |-m |&& )optest ([a-z-].*)", text):
                words = shlex.shlex(line, posix=True, punctuation_chars="&|;")
                words.whitespace_split = True
                yield list(takewhile(lambda word: word.strip("&|;"), words)), token.type == "code_inline"


@each_page
def test_every_command_parses(page, capsys):
    for words, mentioned in commands(page):
        # In a synopsis, brackets mark what is optional, and N and SECONDS are numbers.
        plain = [re.sub(r"^\[|(\.\.\.)?\]?(\.\.\.)?$", "", word) for word in words] if mentioned else words
        plain = [re.sub(r"^(N|SECONDS)$", "10", word) for word in plain if word]
        try:
            chosen, _ = _parser().parse_known_args(plain)
            parse = chosen.parser.parse_args if chosen.command == "record" else chosen.parser.parse_intermixed_args
            parse(plain[1:])
        except SystemExit as stop:
            complaint = capsys.readouterr().err
            unfinished = mentioned and re.search("arguments are required|expected one argument", complaint)
            assert not stop.code or unfinished, f"optest {shlex.join(words)}\n{complaint}"


def test_commands_are_found_in_blocks_and_in_sentences(tmp_path):
    block = "$ A=1 optest run --where 'a | b' \\\n  -x | tail  # why\n  rerun: optest list\noptest.check(f)"
    (page := tmp_path / "page.md").write_text(f"Use `optest gate`.\n\n```\n{block}\n```\n")
    assert list(commands(page)) == [(["gate"], True), (["run", "--where", "a | b", "-x"], False), (["list"], False)]


def anchors(page):
    found = list(tokens(page))
    titles = (found[at + 1].content for at, token in enumerate(found) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@each_page
def test_every_relative_link_leads_somewhere(page):
    for token in tokens(page):
        link = urlsplit(str(token.attrGet("href") or token.attrGet("src") or ""))
        if not link.scheme:
            target = page.parent / unquote(link.path) if link.path else page
            assert target.exists(), link.geturl()
            assert not link.fragment or link.fragment in anchors(target), link.geturl()
