"""What is learnt from a reference and one example call."""

from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch import nn

from optest.cases.arrays import make_inputs
from optest.cases.geometry import resolve
from optest.cases.model import Factors
from optest.errors import OptestError, Place
from optest.ops.examples.reading import ExampleCall, ExampleReader


@pytest.fixture(autouse=True)
def seeded():
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        yield


def read(reference, *args, kernel=None, **options):
    call = ExampleCall(kernel or reference, reference, args, {}, Place("test.py", 1), **options)
    return ExampleReader(call, "cpu", ExitStack()).op("op", Path.cwd(), ())


def forms(op):
    return {name: [axis.text for axis in each.forms[0]] for name, each in op.inputs.items()}


def drawn(op, seed=0, values="normal", **dims):
    case = resolve(op, Factors(dims={**op.example.given.dims, **dims}, values=values), op.attrs)
    return make_inputs(op, case, op.dtypes[0], seed, elementwise=False)


def test_equal_lengths_part_where_the_reference_lets_them():
    op = read(lambda a, b: a @ b, torch.randn(8, 8), torch.randn(8, 8))
    assert forms(op) == {"a": ["a_0", "a_1"], "b": ["a_1", "b_1"]}


def test_a_length_that_a_parameter_fixes_stays_while_an_equal_one_varies():
    op = read(nn.Linear(16, 4), torch.randn(16, 16))
    assert forms(op) == {"input": ["input_0", "16"], "weight": ["4", "16"], "bias": ["4"]}


def test_a_table_that_the_reference_only_slices_stays_as_long_as_its_user():
    op = read(lambda x, table: x * table[: len(x)], torch.randn(12), torch.randn(12))
    assert forms(op) == {"x": ["x_0"], "table": ["x_0"]}


def test_a_length_follows_its_multiple():
    op = read(lambda x, w: x.chunk(2, -1)[0] * x.chunk(2, -1)[1] * w, torch.randn(3, 20), torch.randn(10))
    assert forms(op)["x"] == ["x_0", "2 * x_1"]
    assert forms(op)["w"] == ["x_1"]


def test_a_length_that_only_the_kernel_reads_follows_the_tensor():
    op = read(lambda x, columns: x.sum(-1), torch.randn(3, 20), 20)
    assert resolve(op, Factors(dims={"x_0": 3, "x_1": 7}), op.attrs).attrs == {"columns": 7}


def test_a_batch_of_one_varies_and_a_broadcast_axis_does_not():
    op = read(lambda x, scale: x * scale, torch.randn(1, 5, 6), torch.randn(5, 1))
    assert forms(op) == {"x": ["x_0", "x_1", "x_2"], "scale": ["x_1", "1"]}


@pytest.mark.parametrize(
    ("reference", "low", "high"),
    [(torch.abs, -np.inf, np.inf), (torch.log, 0, np.inf), (torch.acos, -1, 1), (torch.logit, 0, 1)],
)
def test_a_positive_example_is_redrawn_over_the_domain_of_the_reference(reference, low, high):
    op = read(lambda x: reference(x), torch.rand(6, 9) * 0.9 + 0.05)
    assert (op.inputs["x"].range or (-np.inf, np.inf)) == (low, high)


def test_a_given_range_wins():
    assert read(lambda x: x * 2, torch.rand(6, 9), ranges={"x": (0, 1)}).inputs["x"].range == (0, 1)


@pytest.mark.parametrize(
    ("example", "holds"),
    [
        (lambda x: x.softmax(-1), lambda x: np.allclose(x.sum(-1), 1) and (x >= 0).all()),
        (lambda x: x.log_softmax(-1), lambda x: np.allclose(np.exp(x).sum(-1), 1)),
        (lambda x: F.normalize(x, dim=-1), lambda x: np.allclose(np.linalg.norm(x, axis=-1), 1)),
        (lambda x: x[:, :4].repeat(1, 2), lambda x: (x[:, :4] == x[:, 4:]).all()),
        (F.logsigmoid, lambda x: (x <= 0).all()),
        (lambda x: x @ x.T + torch.eye(8), lambda x: (np.linalg.eigvalsh(x) > 0).all()),
        (lambda x: torch.zeros(8, 8).masked_fill(x > 1, -torch.inf), lambda x: set(x.ravel()) == {0, -np.inf}),
    ],
)
def test_a_structure_of_floats_is_kept_under_new_values(example, holds):
    given = example(torch.randn(8, 8))
    new = drawn(read(lambda x: x * 3, given))["x"]
    assert holds(new)
    assert not np.allclose(new, given)


def test_a_weight_of_ones_is_redrawn():
    assert drawn(read(nn.LayerNorm(16), torch.randn(3, 16)))["weight"].std() > 0.5


@pytest.mark.parametrize("seed", range(5))
def test_labels_stay_below_the_classes_and_keep_their_marker(seed):
    labels = torch.randint(50, (40,)).index_fill(0, torch.tensor([3]), -100)
    op = read(lambda x, labels: F.cross_entropy(x, labels), torch.randn(40, 50), labels)
    new = drawn(op, seed, x_0=90, x_1=7)["labels"]
    assert set(new) == {-100, *range(7)}


@pytest.mark.parametrize("seed", range(5))
def test_offsets_stay_sorted_and_end_at_the_length(seed):
    def reference(x, starts, longest):
        return torch.stack([x[a:b].sum(0) for a, b in zip(starts.tolist(), starts.tolist()[1:], strict=False)])

    op = read(reference, torch.randn(20, 9), torch.tensor([0, 4, 13, 20]), 9)
    new = drawn(op, seed, x_0=33, starts_0=6)["starts"]
    assert (new[0], new[-1], len(new), (np.diff(new) > 0).all()) == (0, 33, 6, True)
    assert resolve(op, Factors(dims={"x_0": 33, "x_1": 3, "starts_0": 6}), op.attrs).attrs == {"longest": 33}


@pytest.mark.parametrize("seed", range(5))
def test_slots_that_are_written_to_never_repeat(seed):
    op = read(
        lambda cache, at, x: cache.index_copy_(0, at, x), torch.randn(9, 4), torch.tensor([7, 2]), torch.randn(2, 4)
    )
    assert len(set(drawn(op, seed, at_0=8)["at"])) == 8
    assert op.outputs["new_cache"].in_place == "cache"


def test_offsets_that_only_the_kernel_reads_follow_the_lengths():
    def reference(x, starts, lengths):
        return torch.stack([each.sum(0) for each in x.split(lengths.tolist())])

    op = read(reference, torch.randn(20, 7), torch.tensor([0, 4, 13, 20]), torch.tensor([4, 9, 7]))
    assert forms(op)["starts"] == ["starts_0 + 1"]
    for dims in ({}, {"x_0": 33, "starts_0": 5}):
        new = drawn(op, **dims)
        assert list(new["starts"]) == [0, *new["lengths"].cumsum()] != [0, 4, 13, 20]


@pytest.mark.parametrize(
    ("kernel", "is_marked"),
    [(lambda x, labels: x, False), (lambda x, labels, ignore_index=-100: x, True), (nn.CrossEntropyLoss(), True)],
)
def test_labels_get_a_marker_that_the_kernel_names(kernel, is_marked):
    op = read(
        lambda x, labels: F.cross_entropy(x, labels), torch.randn(40, 50), torch.randint(50, (40,)), kernel=kernel
    )
    assert (-100 in drawn(op)["labels"]) == is_marked


def test_integers_stay_as_they_are_beside_others_that_only_the_kernel_reads():
    experts = torch.randint(4, (14,))
    inputs = torch.randn(14, 9), torch.randn(4, 9), experts
    op = read(lambda x, w, experts, order: x * w[experts], *inputs, experts.argsort())
    assert forms(op) == {"x": ["14", "x_1"], "w": ["4", "x_1"], "experts": ["14"], "order": ["14"]}
    assert list(drawn(op, x_1=5)["experts"]) == experts.tolist()
    op = read(lambda x, w, experts, positions: x * w[experts], *inputs, torch.arange(14))
    assert list(drawn(op)["experts"]) != experts.tolist()


def test_a_short_tensor_of_decays_stays_negative():
    assert read(lambda x: x.exp(), -torch.rand(12)).inputs["x"].range == (-np.inf, 0)


def test_masks_keep_their_kind_at_another_length():
    causal, padding = torch.ones(6, 6, dtype=torch.bool).tril(), torch.arange(6) < torch.tensor([[6], [2], [4]])
    op = read(lambda x, causal, padding: x * causal * padding[:, None], torch.randn(3, 6, 6), causal, padding)
    new = drawn(op, x_1=9, x_2=9)
    assert (new["causal"] <= np.tri(9)).all() and new["causal"].diagonal().all()
    assert (np.diff(new["padding"].astype(int)) <= 0).all()
    assert new["padding"][:, 0].all() and not new["padding"].all()


def test_parameters_of_other_names_need_a_mapping():
    with pytest.raises(OptestError, match=r"has no 0\.weight, 0\.bias, while the kernel has no weight, bias"):
        read(nn.Linear(4, 4), torch.randn(2, 4), kernel=nn.Sequential(nn.Linear(4, 4)))
    op = read(nn.Linear(4, 4), torch.randn(2, 4), kernel=nn.Sequential(nn.Linear(4, 4)), parameters={"0": ""})
    assert op.grad == ("weight", "bias")
