import re
from pathlib import Path

import pytest
import yaml

from optest.errors import OptestError
from optest.ops.specs.folders import yaml_files
from optest.ops.specs.schema import schema

Draft7Validator = pytest.importorskip("jsonschema").Draft7Validator
ROOT = Path(__file__).parents[3]
VALIDATOR = Draft7Validator(schema())
LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
RELU = "inputs: {x: {shape: any}}\ndtypes: [float32]\nreference: x\n"


def complaints(text):
    return [f"{error.json_path}: {error.message[:200]}" for error in VALIDATOR.iter_errors(yaml.load(text, LOADER))]


def with_keys(text):
    """RELU, with the keys of `text` added or replaced."""
    kept = (line for line in RELU.splitlines(True) if not re.search(f"(?m)^{line.split()[0]}", text))
    return "".join(kept) + text


def declared(part):
    """Each key that an editor offers, and its description."""
    if isinstance(part, dict):
        yield from (
            (key, each["description"]) for key, each in part.get("properties", {}).items() if "description" in each
        )
    for child in part.values() if isinstance(part, dict) else part if isinstance(part, list) else ():
        yield from declared(child)


def test_it_is_a_valid_schema():
    Draft7Validator.check_schema(schema())


def test_every_spec_of_the_library_and_the_examples_fits():
    paths = [path for folder in (ROOT / "specs", *ROOT.glob("examples/*/specs")) for path in yaml_files(folder)]
    assert len(paths) > 300
    assert {str(path): found for path in paths if (found := complaints(path.read_bytes()))} == {}


@pytest.mark.parametrize(
    "text",
    [
        "dtypes: FP16, torch.bfloat16",
        "dtypes: [Half, torch.float32]",
        "inputs: {x: {shape: [N], make: np.clip(x, 0, 1), optional: Yes}}",
        "inputs: {x: {shape: [[..., N], [3]], range: [1e-3, inf]}}",
        "inputs: {x: {shape: any, range: (0, 1)}}\ngrad: x",
        "attrs: {eps: 1e-5, size: [[1, 2], None], axis: {axes_of: x, default: null}}",
        "attrs: {values: [1, 2]}\ncases: {values: 2, x: {values: [1, 2]}}",
        "tolerance: Exact",
        "tolerance: {floor: np.clip(x, 0, 1)}\nkernels: {torch: torch.add(x, x)}",
        "tolerance: {fp32: {rtol: 1e-2, reason: why}, out: {floor: 0}, grad: {bf16: native}}",
        "outputs: {y: , z: {dtype: {float32: int64}}}\ntolerance: {z: exact}",
        "kernels: {mine: {backend: Torch, forward: x, backward: no, double_backward: None, compute: TF32}}",
        "version: 1\nattrs:\ncases:\nkernels:\ntolerance:\ngrad:",
    ],
)
def test_a_spelling_that_the_loader_takes_fits(make_spec, text):
    assert make_spec(with_keys(text)).name == "op"
    assert complaints(with_keys(text)) == []


@pytest.mark.parametrize(
    "text",
    [
        "kernel: {torch: x}",
        "inputs: {x: {shape: any, rnage: [0, 1]}}",
        "inputs: {x: {shape: [N]}}\ndims: {N: {maximum: 3}}",
        "attrs: {axis: {axis_off: x}}",
        "outputs: {out: {inplace: x}}",
        "tolerance: {acuracy: native}",
        "tolerance: {grad: {float23: native}}",
        "tolerance: {rtol: 0.1}",
        "tolerance: {keeps: [limit]}",
        "tolerance: exakt",
        "outputs: {y: }\ntolerance: {y: {flor: 1}}",
        "cases: [{x: {value: [1]}}]",
        "kernels: {torch: {forward: x, backwards: none}}",
        "kernels: {torch: {where: contiguous}}",
        "kernels: {torch: {forward: x, device: gpu}}",
        "dtypes: [flaot32]",
        "version: 2",
    ],
)
def test_a_mistake_that_the_loader_refuses_does_not_fit(make_spec, text):
    with pytest.raises(OptestError):
        make_spec(with_keys(text))
    assert complaints(with_keys(text))


def test_only_a_spec_that_extends_may_lack_a_reference():
    assert complaints("extends: relu\ndtypes: [float32]") == []
    assert complaints("inputs: {}\ndtypes: [float32]") == ["$: 'reference' is a required property"]


def test_the_reference_page_has_every_key():
    page = (ROOT / "docs/specs.md").read_text(encoding="utf-8")
    keys = dict(declared(schema()))
    assert {"extends", "max", "index_into", "flatten", "cdf", "normwise", "accepts", "source"} <= keys.keys()
    assert [key for key in keys if f"`{key}`" not in page] == []
