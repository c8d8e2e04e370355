"""Model-sized calls, with the thresholds lowered so that small ones take the same paths."""

import ctypes
import io
import json
from contextlib import suppress

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from rich.console import Console

import optest
from optest.backends.torch import backend
from optest.cases import footprints, repeating
from optest.checks.copies import folded
from optest.formats.elements import FORMATS
from optest.ops.examples import shortening
from optest.ops.tracing import references
from optest.ops.tracing.resident import resident
from optest.run import capacity, sliced

STEPS = repeating._STEPS


@pytest.fixture(autouse=True)
def small_thresholds(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for name, value in {"_LARGE": 2**14, "_SMALL": 2**13, "_SHORT": 32, "_MOST_STATE": 2**14}.items():
        monkeypatch.setattr(shortening, name, value)
    monkeypatch.setitem(sliced._ROOM, "cpu", 2**23)
    monkeypatch.setattr(footprints, "_WORTH_ASKING", 2**14)
    monkeypatch.setattr(footprints, "_MANY_ELEMENTS", 2**14)
    monkeypatch.setattr(repeating, "_STEPS", ((16, 2**17),))


def normal(*shape, dtype=torch.bfloat16):
    return torch.randn(shape, generator=torch.Generator().manual_seed(sum(shape))).to(dtype).requires_grad_()


def judged(*arguments, **options):
    """The records of the model-sized cases."""
    with suppress(AssertionError):
        optest.check(*arguments, json="results.json", **options)
    with open("results.json") as file:
        return [each for each in json.load(file)["results"] if "coverage" in each]


def rms_norm(x, weight):
    return (x.float() * (x.float().square().mean(-1, True) + 1e-6).rsqrt() * weight.float()).to(x.dtype)


def with_wrong_block(values):
    extra = torch.zeros_like(values)
    extra[400:416, 64:80] = 0.1 * values.detach()[400:416, 64:80]
    return values + extra


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32])
def test_every_element_of_a_sound_example_is_judged_in_slices(dtype):
    inputs = normal(520, 128, dtype=dtype), normal(128, dtype=dtype)
    records = judged(lambda x, w: F.rms_norm(x, w.shape, w, 1e-6), reference=rms_norm, inputs=inputs, checks=["large"])
    assert [(each["status"], each["judged"]) for each in records] == [("passed", 2 * 520 * 128 + 128)] * 2
    assert all("slices" in each["coverage"] for each in records)


def test_a_wrong_block_that_only_the_whole_example_has_is_found_and_placed():
    inputs = normal(520, 128), normal(128)
    (record,) = judged(
        lambda *a: with_wrong_block(rms_norm(*a)), reference=rms_norm, inputs=inputs, case="520x128_128-listed"
    )
    assert record["severity"] == "wrong"
    assert "all within [400:416, 64:80]" in record["message"]


def test_a_gradient_that_adds_up_over_the_slices_is_judged():
    def kernel(x, weight):
        return torch.cat([rms_norm(x[:500], weight), rms_norm(x[500:], weight.detach())])

    inputs = normal(520, 128), normal(128)
    (record,) = judged(kernel, reference=rms_norm, inputs=inputs, case="520x128_128-listed-grad")
    assert {each["subject"] for each in record["findings"]} == {"grad_weight"}


@pytest.mark.parametrize(("counts_ignored", "status"), [(False, "passed"), (True, "failed")])
def test_the_slices_of_a_mean_are_weighed_by_the_labels_that_count(counts_ignored, status):
    def kernel(x, target):
        losses = F.cross_entropy(x.float(), target, reduction="none")
        return losses.sum() / (len(x) if counts_ignored else (target >= 0).sum())

    target = torch.arange(300) * 7 % 400
    target[:110] = -100  # a whole slice, and a part of another
    options = {"inputs": (normal(300, 400), target), "case": "300x400_300-listed-grad"}
    (record,) = judged(kernel, reference=lambda x, target: F.cross_entropy(x.float(), target), **options)
    assert record["status"] == status
    assert "slices" in record["coverage"]


@pytest.mark.parametrize(("chunk", "severities"), [(512, {None}), (16, {"imprecise", "wrong"})])
def test_a_16_bit_accumulator_fails_under_strict(chunk, severities):
    def kernel(x, y):
        return sum(a @ b for a, b in zip(x.split(chunk, 1), y.split(chunk), strict=True))

    options = {"inputs": (normal(192, 512), normal(512, 160)), "accuracy": "strict"}
    (record,) = judged(kernel, reference=torch.matmul, case="192x512_512x160-listed-grad", **options)
    assert record.get("severity") in severities


def test_a_module_whose_parameters_are_large_gets_only_the_whole_example():
    head = torch.nn.Linear(96, 700).bfloat16()
    records = judged(head, reference=head, inputs=(normal(200, 96),))
    assert [each["status"] for each in records] == ["passed"] * 7


@pytest.mark.parametrize("takes_others", [False, True])
@pytest.mark.parametrize("least_bytes", [2**8, 2**22], ids=["resident", "fetched"])
def test_a_race_that_only_the_whole_example_has_breaks_a_promise(takes_others, least_bytes, monkeypatch):
    def kernel(x):
        assert takes_others or x.shape == (520, 128)
        return x[:, np.random.default_rng().permutation(128)].sum(-1) if x.shape == (520, 128) else x.sum(-1)

    for module in (references, backend):
        monkeypatch.setattr(module, "LEAST_BYTES", least_bytes)
    options = {"inputs": (normal(520, 128, dtype=torch.float32).detach(),), "keeps": ["deterministic"]}
    (record,) = judged(kernel, reference=lambda x: x.sum(-1), checks=["execution"], **options)
    assert [each["kind"] for each in record["findings"]] == ["property"]


def test_what_cannot_fit_is_refused_with_what_it_would_need(monkeypatch):
    for module in (capacity, sliced):
        monkeypatch.setattr(module, "available_memory", lambda: 2**22)
    with pytest.raises(optest.OptestError, match=r"thinnest slice .* would need about"):
        optest.check(
            torch.matmul, reference=lambda x, y: x.cumsum(0) @ y.cumsum(1), inputs=(normal(512, 512), normal(512, 512))
        )


@pytest.fixture
def listed(make_suite):
    def check(op, shapes, kernel, dtype="bfloat16"):
        make_suite(
            {
                "specs/big.yaml": f"extends: {op}\ndtypes: [{dtype}]\ncases: [{shapes}]\n",
                "pyproject.toml": "[tool.optest]",
            }
        )
        return judged(
            "big",
            kernel,
            specs="specs",
            checks=["gradient"],
            where="x.size > 2**16 and x.shape[0] % 64 == 0 and values == 'normal'",
        )

    return check


@pytest.mark.parametrize("dtype", ["bfloat16", "float32"])
def test_a_listed_product_is_judged_whole_by_a_tile(listed, dtype):
    (record,) = listed("matmul", "{x: [512, 192], y: [192, 256]}", lambda x, y: x @ y, dtype)
    assert (record["status"], record["judged"]) == ("passed", 512 * 256 + 512 * 192 + 192 * 256)
    assert "by a tile of 6,144 " in record["coverage"]


def test_a_block_from_the_wrong_rows_shows_although_rows_repeat(listed):
    def kernel(x, y):
        out, extra = x @ y, torch.zeros(len(x), y.shape[1], dtype=x.dtype)
        extra[256:320, 64:128] = (out[:64, 64:128] - out[256:320, 64:128]).detach()
        return out + extra

    (record,) = listed("matmul", "{x: [512, 192], y: [192, 256]}", kernel)
    assert record["severity"] == "wrong"
    assert "all within [2" in record["message"]


def test_a_tile_keeps_two_rows_however_large_they_are(listed, monkeypatch):
    monkeypatch.setattr(repeating, "_STEPS", tuple((fewest, 1) for fewest, _ in STEPS))
    (record,) = listed("softmax", "{x: [64, 2048], axis: -1}", lambda x, axis: x[:1].expand_as(x).softmax(axis))
    assert "out" in {each["subject"] for each in record["findings"]}


def test_the_calls_that_need_a_gpu_are_linted_and_listed_as_untried(make_suite, run_optest):
    spec = "inputs: {{x: {{shape: [B, N]}}}}\ndtypes: [float32]\nreference: x * 2\n"
    spec += "kernels: {{torch: x * 2}}\nlarge: [{}]\n"
    specs = {"specs/fits.yaml": "{B: 2048, N: 4096}", "specs/over.yaml": "{B: 2000000, N: 4096000}"}
    make_suite({"pyproject.toml": "[tool.optest]", **{name: spec.format(each) for name, each in specs.items()}})
    assert "lists under `large`" in run_optest("run", "fits", "--check", "large", "--device", "cpu").output
    assert "over.yaml:5" in run_optest("lint").output


def test_a_listed_mean_loss_has_its_gradient_judged(listed):
    def kernel(x, target):
        return F.cross_entropy(x.float(), target).to(x.dtype)

    shapes = "{x: [256, 700]}"
    assert [each["status"] for each in listed("cross_entropy", shapes, kernel)] == ["passed"]
    halved = listed("cross_entropy", shapes, lambda x, target: kernel(torch.cat([x[:200], x[200:].detach()]), target))
    assert {each["subject"] for each in halved[0]["findings"]} == {"grad_x"}


@pytest.mark.parametrize("seed", range(8))
def test_folding_keeps_the_first_copy_and_the_farthest_with_their_places(seed, monkeypatch):
    monkeypatch.setattr("optest.checks.copies.CHUNK", 50)
    rng, fmt = np.random.default_rng(seed), FORMATS["float32"]
    tile = rng.standard_normal((3, 4, 5)).astype(np.float32)
    sources = {at: rng.permutation(4 * tile.shape[at]) % tile.shape[at] for at in rng.choice(3, 2, replace=False)}
    whole = tile[np.ix_(*(sources.get(at, range(n)) for at, n in enumerate(tile.shape)))]
    whole += (rng.random(whole.shape) < 0.3) * np.float32(1e-4)
    whole.flat[place := rng.integers(whole.size)] = spoiled = (np.nan, 77.0)[seed % 2]
    found = folded(whole, fmt, sources)
    both, places = np.stack([found.first, found.farthest]), np.stack(found.places)
    np.testing.assert_array_equal(both, whole.ravel()[places])
    np.testing.assert_array_equal(both[~np.isclose(both, tile, atol=1e-3)][:1], [spoiled])
    assert place in places


@pytest.mark.parametrize(("lost", "subjects"), [(0, set()), (30, {"grad_weight"})])
def test_a_weights_gradient_is_judged_where_rows_have_unequal_numbers_of_copies(make_suite, lost, subjects):
    def kernel(x, weight):
        return torch.cat([x[:lost] * weight.detach(), x[lost:] * weight])

    spec = "inputs: {x: {shape: [M, N]}, weight: {shape: [N]}}\ngrad: [x, weight]\ndtypes: [float32]\n"
    spec += "reference: x * weight\nkernels: {torch: x * weight}\ncases: [{M: 1001, N: 101}]\n"
    make_suite({"specs/big.yaml": spec, "pyproject.toml": "[tool.optest]"})
    records = judged("big", kernel, specs="specs", case="1001x101_101-normal-grad")
    assert {each["subject"] for record in records for each in record.get("findings", ())} == subjects
    assert {each["judged"] for each in records} == {2 * 1001 * 101 + 101}


def test_a_mask_that_the_whole_call_loses_is_found():
    def kernel(x, mask):
        return (x + mask).nan_to_num(neginf=0.0) if len(x) > 400 else x + mask

    mask = torch.zeros(520, 128).index_fill(1, torch.arange(100, 128), -torch.inf)
    inputs = normal(520, 128, dtype=torch.float32), mask
    (record,) = judged(kernel, reference=torch.add, inputs=inputs, case="520x128-listed")
    assert record["severity"] == "wrong"


@pytest.mark.parametrize(
    "reference",
    [
        lambda x, w: (x + F.pad(x, (0, 0, 8, 0))[: len(x)]) * w[:, None],
        lambda x, w: torch.where(torch.arange(len(x))[:, None] < 1500, x, 2 * x).softmax(-1) * w[:, None],
        lambda x, w: (x.square().mean(-1) * w.sigmoid()).sum() / w.sigmoid().sum(),
    ],
    ids=["shift", "position", "weighted_mean"],
)
def test_rows_that_only_seem_independent_are_not_sliced(reference):
    inputs = normal(2000, 24, dtype=torch.float32), normal(2000, dtype=torch.float32)
    records = judged(reference, reference=reference, inputs=inputs, checks=["large"])
    assert {each["status"] for each in records} == {"passed"}


def test_a_large_module_need_not_have_a_backward():
    class Inference(torch.nn.Linear):
        forward = torch.no_grad()(torch.nn.Linear.forward)

    kernel, reference = Inference(96, 700), torch.nn.Linear(96, 700)
    kernel.load_state_dict(reference.state_dict())
    records = judged(kernel, reference=reference, inputs=(normal(200, 96, dtype=torch.float32).detach(),))
    assert {each["status"] for each in records} == {"passed", "skipped"}


def _scratching(x):
    x[500, :3] = 7.0


def _overrunning(x):
    ctypes.memset(x.data_ptr() + x.nbytes, 1, 2 * x.itemsize)


@pytest.mark.parametrize(
    ("fault", "message"), [(len, ""), (_scratching, "3 of 66,560"), (_overrunning, "2 elements")], ids=range(3)
)
def test_an_input_that_stays_on_its_device_is_guarded(fault, message, monkeypatch):
    def kernel(x):
        out = x * 2
        if len(x) == 520:
            fault(x)
        return out

    monkeypatch.setattr(references, "LEAST_BYTES", 2**12)
    inputs = (normal(520, 128, dtype=torch.float32).detach(),)
    (record,) = judged(kernel, reference=lambda x: x * 2, inputs=inputs, case="520x128-listed")
    assert message in record["message"] and bool(message) == bool(record["message"])


def test_a_checksum_sees_any_changed_element_and_a_reordering():
    values = torch.arange(20_001, dtype=torch.float32)
    changed = [values.index_fill(0, torch.tensor(at), -1.0) for at in (0, 9_000, 20_000)]
    tensors = values, *changed, values.roll(2), values.roll(128), values * torch.tensor([1, -1]).repeat(10_001)[:-1]
    assert len({resident(each, FORMATS["float32"]).checksum() for each in tensors}) == len(tensors)
    assert len({resident(each, FORMATS["float32"]).checksum() for each in (values[1:], values[1:].clone())}) == 1


def test_a_terminal_sees_the_slices_go_by(monkeypatch):
    monkeypatch.setattr(sliced, "Console", lambda stderr: Console(file=shown, force_terminal=True))
    shown, inputs = io.StringIO(), (normal(520, 128), normal(128))
    judged(rms_norm, reference=rms_norm, inputs=inputs, case="520x128_128-listed-grad")
    assert "520x128_128-listed-grad" in shown.getvalue() and "50%" in shown.getvalue()
