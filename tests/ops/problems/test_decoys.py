import pytest

torch = pytest.importorskip("torch")

from optest.ops.problems.decoys import in_two_places, reversed_integers  # noqa: E402


@pytest.mark.parametrize(
    ("given", "due"),
    [
        ({"offsets": [0, 1, 4], "pages": [7, 2, 5, 3]}, {"offsets": [0, 3, 4], "pages": [3, 5, 2, 7]}),
        ({"offsets": [0, 1, 4], "lengths": [1, 3]}, {"offsets": [0, 3, 4], "lengths": [3, 1]}),
        ({"lengths": [1, 2], "table": [[4, -1], [0, 3]]}, {"lengths": [2, 1], "table": [[0, 3], [4, -1]]}),
        ({"offsets": [0, 1, 2, 4], "pages": [7, 2, 5, 3]}, {"offsets": [0, 2, 3, 4], "pages": [3, 5, 2, 7]}),
        ({"offsets": [0, 1, 3, 5], "pages": [0, 1, 2, 3, 4]}, {"offsets": [0, 2, 4, 5], "pages": [0, 1, 2, 3, 4]}),
        ({"edges": [[0, 4, 2], [70, 80, 3]]}, {"edges": [[2, 4, 0], [3, 80, 70]]}),
        ({"ends": [2, 3, 12]}, {"ends": [2, 11, 12]}),
        ({"sizes": [2, 3, 7]}, {}),
        ({"labels": [-100, 3, 7]}, {}),
    ],
)
def test_reversed_integers_are_still_valid(given, due):
    tensors = {"x": torch.zeros(12, 8), **{name: torch.tensor(each) for name, each in given.items()}}
    assert {name: each.tolist() for name, each in reversed_integers(tensors).items()} == due


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float8_e4m3fn])
def test_a_swap_keeps_the_sum_of_a_tensor(dtype):
    values = torch.randn(64, 100, generator=torch.Generator().manual_seed(0)).to(dtype)
    in_two_places(target := torch.empty_like(values), values)
    rows, _ = (target.float() != values.float()).nonzero().T
    assert len({*rows.tolist()}) == len(rows) == 2 and target.float().sum() == values.float().sum()
