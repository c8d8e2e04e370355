import ast
import json
from contextlib import nullcontext

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from optest.cli.generation import generate_tests
from optest.errors import OptestError
from optest.ops.specs.suites import Suite

SPEC = "inputs: {x: {shape: any}}\ndtypes: [float32, int32]\nreference: x\nkernels:\n  torch: x.clone()\n"


@pytest.fixture
def generate(make_suite):
    def generate(files):
        root = make_suite(files)
        generate_tests(Suite(root / "specs"))
        return root / "generated_tests"

    return generate


def parametrised(path):
    """The kernels and dtypes of each test in a generated file."""
    module = {}
    exec(compile(path.read_bytes(), path, "exec"), module)
    tests = {name: each for name, each in module.items() if name.startswith("test_")}
    return {name: [param.values for param in each.pytestmark[0].args[1]] for name, each in tests.items()}


def test_there_is_a_test_for_each_check_that_applies(generate):
    spec = SPEC + "  jax: {forward: x, backward: none, dtypes: float32}\ngrad: [x]"
    tests = parametrised(generate({"specs/op.yaml": spec}) / "test_op.py")
    assert tests["test_forward"] == [("torch", "float32"), ("torch", "int32"), ("jax", "float32")]
    assert tests["test_gradient"] == tests["test_double_gradient"] == [("torch", "float32")]


def test_only_what_changed_is_rewritten_and_stale_files_go(generate, tmp_path):
    folder = generate({f"specs/{op}.yaml": SPEC for op in ("same", "changed", "removed")})
    before = (folder / "test_same.py").stat().st_ino
    (tmp_path / "specs/removed.yaml").unlink()
    generate({"specs/changed.yaml": SPEC + "grad: [x]"})
    assert sorted(path.name for path in folder.glob("test_*")) == ["test_changed.py", "test_same.py"]
    assert (folder / "test_same.py").stat().st_ino == before
    assert "test_gradient" in parametrised(folder / "test_changed.py")


def test_a_users_files_stay_even_a_copy_of_a_generated_one(generate):
    folder = generate({"specs/op.yaml": SPEC})
    own = {"test_copy.py": (folder / "test_op.py").read_text(), "test_own.py": "x = 1\n", "__init__.py": "y = 2\n"}
    generate({f"generated_tests/{name}": text for name, text in own.items()})
    assert {name: (folder / name).read_text() for name in own} == own


def test_a_users_file_in_the_way_is_not_overwritten(generate, tmp_path):
    with pytest.raises(OptestError, match=r"test_op\.py was not written by optest"):
        generate({"specs/op.yaml": SPEC, "generated_tests/test_op.py": "mine"})
    assert (tmp_path / "generated_tests/test_op.py").read_text() == "mine"


def test_two_ops_cannot_share_a_file(generate):
    with pytest.raises(OptestError, match=r"also named test_a_b\.py"):
        generate({"specs/a-b.yaml": SPEC, "specs/a_b.yaml": SPEC})


@settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.text(st.sampled_from("\"'\\\n\r\f\0{}%#\u2028\xe9 a"), max_size=8))
@example('"""\nraise SystemExit\n{{ 7 * 7 }}')
def test_a_users_text_stays_text(generate, text):
    name, expression = f"k{text}k", f"x  \\\n + len({text!r})\n # note"
    kernel = f"  {json.dumps(name)}: {{backend: torch, forward: {json.dumps(expression)}}}"
    path = generate({"specs/op.yaml": (SPEC + kernel).encode()}) / "test_op.py"
    assert parametrised(path)["test_forward"][-1] == (name, "int32")
    assert [type(node) for node in ast.parse(path.read_bytes()).body] == [
        ast.Import,
        ast.Assign,
        *[ast.FunctionDef] * 7,
    ]


@pytest.mark.parametrize("has_seal", [True, False])
@pytest.mark.parametrize("edit", ["", "# my note\n", "def test_mine():\n    assert True\n"])
def test_only_an_unedited_file_is_replaced(generate, has_seal, edit):
    path = generate({"specs/op.yaml": SPEC + "grad: [x]"}) / "test_op.py"
    text = path.read_text()
    path.write_text(text := (text if has_seal else text[: text.rindex("# optest")]) + edit)
    with pytest.raises(OptestError, match="has been edited") if edit else nullcontext():
        generate({"specs/op.yaml": SPEC})
    assert (path.read_text() == text) == bool(edit)


def test_an_edited_file_outlives_its_spec(generate, tmp_path):
    path = generate({"specs/op.yaml": SPEC}) / "test_op.py"
    path.write_text(path.read_text().replace(', "int32"', ""))
    (tmp_path / "specs/op.yaml").unlink()
    assert (generate({}) / "test_op.py").exists()


def test_names_in_any_script_get_files_of_their_own(generate):
    ops = ("卷积", "池化", "जोड़", "cafe\u0301")
    folder = generate({f"specs/{op}.yaml": SPEC for op in ops})
    assert {path.name for path in folder.glob("test_*")} == {f"test_{op}.py" for op in ops}
