"""Finding the suite and its settings, and every file of it."""

import os
from pathlib import Path

import pytest

from optest.errors import OptestError
from optest.ops.specs.folders import yaml_files
from optest.ops.specs.projects import open_project
from optest.ops.specs.suites import library

SPEC = "extends: relu\n"
OPENAPI = "openapi: 3.0.0\npaths: {/a: {get: {inputs: 1, reference: 2}}}\n"
TABLES = [
    "[tool.optest]\nceilings = {float16 = 1e-3}",
    "[tool.optest.ceilings]\nfloat16 = 1e-3",
    "[tool]\noptest.ceilings.float16 = 1e-3",
    "tool = {optest = {ceilings = {float16 = 1e-3}}}",
]


@pytest.fixture
def project_from(make_suite, monkeypatch):
    def find(folder, files):
        (make_suite(files) / folder).mkdir(parents=True, exist_ok=True)
        monkeypatch.chdir(make_suite({}) / folder)
        return open_project()

    return find


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("folder", [".", "src/deep", "specs", "specs/family"])
def test_a_suite_is_found_from_any_folder_in_it(project_from, tmp_path, folder, table):
    project = project_from(folder, {"specs/relu.yaml": SPEC, "pyproject.toml": table})
    assert (project.root, project.suite.folder) == (tmp_path, tmp_path / "specs")
    assert project.settings.ceilings == {"float16": {"forward": 1e-3}}


@pytest.mark.parametrize("spec", [SPEC, "inputs: {x: {shape: any}}\ndtypes: [oops", SPEC.encode("utf-16")])
def test_specs_alone_make_a_suite(project_from, tmp_path, spec):
    assert project_from("src", {"specs/a/relu.yaml": spec}).suite.folder == tmp_path / "specs"


def test_settings_apply_without_specs(project_from, tmp_path):
    project = project_from("src", {"pyproject.toml": "[tool.optest]\nseed = 7"})
    assert (project.root, project.suite, project.settings.seed) == (tmp_path, library(), 7)


def test_a_suite_has_the_settings_of_the_project_around_it(project_from, tmp_path):
    project = project_from("kernels", {"pyproject.toml": "[tool.optest]\nseed = 7", "kernels/specs/relu.yaml": SPEC})
    assert (project.root, project.settings.seed) == (tmp_path / "kernels", 7)


@pytest.mark.parametrize(
    "files",
    [
        {"specs/api.yaml": OPENAPI},
        {"specs/user_spec.rb": "describe User"},
        {"specs/api.yaml": OPENAPI, "pyproject.toml": "[broken"},
        {"specs/relu.yaml": SPEC, "optest/ops/specs/suites.py": "", "pyproject.toml": "[tool.optest]\nseed = 7"},
    ],
)
def test_what_is_not_this_projects_is_passed_over(project_from, tmp_path, files):
    project = project_from("src", files)
    assert (project.root, project.suite, project.settings.seed) == (tmp_path / "src", library(), 0)


def test_another_tools_specs_do_not_hide_the_suite(project_from, tmp_path):
    project = project_from("web", {"specs/relu.yaml": SPEC, "web/specs/api.yaml": OPENAPI, "web/pyproject.toml": ""})
    assert project.root == tmp_path


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"[project]\n[tool.optest", "pyproject.toml:2: cannot read it"),
        (b"[tool.optest]\n# caf\xe9\n", "pyproject.toml:2: this is not UTF-8"),
        ("[tool.optest]".encode("utf-16"), "pyproject.toml:1: this is not UTF-8"),
    ],
)
def test_broken_settings_are_never_passed_over(project_from, text, cause):
    with pytest.raises(OptestError, match=cause):
        project_from("src", {"pyproject.toml": text})


def test_linked_folders_are_read_once(make_suite):
    root = make_suite({"specs/z/a.yaml": "", "shared/b.yml": "", "shared/.#b.yml": ""})
    for link, target in {"specs/norms": "../shared", "specs/again": "z", "shared/loop": "../specs"}.items():
        (root / link).symlink_to(target)
    assert yaml_files(root / "specs") == [root / "specs/norms/b.yml", root / "specs/z/a.yaml"]
    assert yaml_files(root / "known_issues") == []


@pytest.mark.parametrize(("link", "target"), [("specs/a", "gone"), ("specs/a.yaml", "a.yaml"), ("specs", "gone")])
def test_a_broken_link_is_refused(tmp_path, link, target):
    (tmp_path / link).parent.mkdir(exist_ok=True)
    (tmp_path / link).symlink_to(target)
    with pytest.raises(OptestError, match=f"{link}: cannot read the link to {target}"):
        yaml_files(tmp_path / "specs")


def test_an_unreadable_folder_is_refused(make_suite, monkeypatch):
    def denied(path):
        raise PermissionError(13, os.strerror(13))

    root = make_suite({"specs/a.yaml": ""})
    monkeypatch.setattr(Path, "iterdir", denied)  # root may read any folder
    with pytest.raises(OptestError, match="specs: cannot read it: Permission denied"):
        yaml_files(root / "specs")
