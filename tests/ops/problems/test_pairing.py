import pytest

torch = pytest.importorskip("torch")

from optest.ops.problems.pairing import Rearranged, entries_of, paired  # noqa: E402


def module(buffers=None, **parameters):
    made = torch.nn.Module()
    for name, each in (buffers or {}).items():
        made.register_buffer(name, each)
    for name, each in parameters.items():
        made.register_parameter(name, torch.nn.Parameter(each))
    return made


def test_values_decide_before_names():
    first, second = torch.arange(8.0).view(2, 4)
    pairing = paired(entries_of(module(a=second, b=first)), entries_of(module(a=first, b=second)))
    assert pairing.sources == {"a": "b", "b": "a"}


def test_a_second_copy_of_a_weight_follows_it():
    weight = torch.arange(9.0).view(3, 3)
    solution = module({"packed": weight.T.contiguous()}, weight=weight)
    pairing = paired(entries_of(solution), entries_of(module(weight=weight)))
    assert pairing.sources == {"weight": "weight", "packed": Rearranged("weight", (3, 3), transposes=True)}


def test_a_buffer_of_zeros_is_not_taken_for_a_bias():
    solution = module({"mean": torch.zeros(4)})
    solution.inner = module(beta=torch.zeros(4))
    assert paired(entries_of(solution), entries_of(module(bias=torch.zeros(4)))).sources == {"inner.beta": "bias"}
