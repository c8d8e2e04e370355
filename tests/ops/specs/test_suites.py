from pathlib import Path

import numpy as np
import pytest

from optest.errors import OptestError
from optest.ops.specs.suites import Suite, library, open_suite

SPEC = "inputs: {x: {shape: any}}\ndtypes: [float32]\nreference: reference.activation.softmax(x)\n"


def test_a_suites_own_ops_come_before_the_librarys(make_suite):
    suite = Suite(make_suite({"specs/mine/softmax.yml": SPEC + "aliases: [sm]"}) / "specs")
    assert suite.resolve("sm") is suite.resolve("softmax")
    assert suite.resolve("softmax").family == "mine"
    assert suite.resolve("elementwise_add") is library().load("add")
    with pytest.raises(OptestError, match="unknown op 'log_sofmax'; did you mean 'log_softmax'"):
        suite.resolve("log_sofmax")


def test_each_suite_has_a_reference_package_of_its_own(make_suite, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)  # so that the search path is put back
    for number in (1, 2):
        files = {
            "specs/op.yaml": SPEC,
            "reference/activation.py": "from .numbers import NUMBER\ndef softmax(x): return NUMBER",
            "reference/numbers.py": f"NUMBER = {number}",
        }
        suite = Suite(make_suite(files, tmp_path / str(number)) / "specs")
        assert suite.load("op").reference.evaluate({"x": None}) == number
    assert library().load("softmax").reference.evaluate({"x": np.zeros(2), "axis": 0}).tolist() == [0.5, 0.5]


def test_another_suites_module_is_never_taken_for_this_ones(make_suite, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    files = {"specs/op.yaml": SPEC.replace("reference.activation", "shared_name"), "shared_name.py": "softmax = abs"}
    first, second = (Suite(make_suite(files, tmp_path / name) / "specs").load("op") for name in "ab")
    assert first.reference.evaluate({"x": -1}) == 1
    with pytest.raises(OptestError, match="has a module of this name too"):
        second.reference.evaluate({"x": -1})


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"specs/a/op.yaml": SPEC, "specs/b/op.yaml": SPEC}, "b/op.yaml:1: the op op is also defined in .*a/op.yaml"),
        ({"specs/a.yaml": SPEC, "specs/b.yaml": SPEC + "aliases: a"}, "b.yaml:1: the alias 'a' already names a"),
        ({"specs/op (copy).yaml": SPEC}, "the file's name is the op's name"),
    ],
)
def test_names_that_cannot_stand(make_suite, files, cause):
    with pytest.raises(OptestError, match=cause):
        Suite(make_suite(files) / "specs").specs()


def test_editors_copies_are_not_specs(make_suite):
    names = ["op.yaml", "op.yaml~", ".#op.yaml", "._op.yaml", ".ipynb_checkpoints/op-checkpoint.yaml"]
    assert list(Suite(make_suite({f"specs/{name}": SPEC for name in names}) / "specs").paths) == ["op"]


def test_which_folder_is_opened(make_suite, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert open_suite(None) is library()
    make_suite({"specs/op.yaml": SPEC})
    assert {open_suite(folder).folder for folder in (None, Path(), Path("specs"))} == {tmp_path / "specs"}
    with pytest.raises(OptestError, match="there is no folder spec"):
        open_suite(Path("spec"))
