"""The whole oracle, tried with kernels that each have one fault, and with sound ones that look odd."""

import math

import pytest

import optest

torch = pytest.importorskip("torch")
F = torch.nn.functional


def judge(op, kernel, dtype, check, where=None):
    optest.check(op, kernel, dtypes=[dtype], checks=[check], where=where, device="cpu", in_process=True)


def wide(function):
    return lambda x: function(x.double()).to(x.dtype)


def with_gradient(value, graph):
    """The numbers of `value`, differentiated as `graph` is."""
    return value.detach() + (graph - graph.detach())


def truncated(x):
    return (F.gelu(x.double()).float().view(torch.int32) & -65536).view(torch.float32).to(x.dtype)


def half_sum(x):
    total = x.new_zeros(())
    for block in x.flatten().split(16):
        total = total + block.sum()
    return total


def unshifted_softmax(x):
    return x.exp() / x.exp().sum(-1, keepdim=True)


def one_pass_layer_norm(x, weight, bias, eps):
    mean = x.mean(-1, keepdim=True)
    return (x - mean) * ((x * x).mean(-1, keepdim=True) - mean * mean + eps).rsqrt() * weight + bias


def softmax_with_a_blind_last_row(x):
    out = x.softmax(-1)
    return torch.cat([out[:-1], out[-1:].detach()]) if x.ndim == 2 and len(x) > 1000 else out


def softmax_from_minus_infinity(x):
    top, total = torch.tensor(-math.inf), 0
    for block in x.split(64, -1):
        new_top = torch.maximum(top, block.amax(-1, keepdim=True))
        total, top = total * (top - new_top).exp() + (block - new_top).exp().sum(-1, keepdim=True), new_top
    return (x - top).exp() / total


def every_tied_maximum(x):
    return with_gradient(x.max(), (x * (x == x.max())).sum())


def overwriting_relu(x):
    return x.relu_().clone()


OUTPUTS = {}


def relu_into_one_buffer(x):
    return OUTPUTS.setdefault(x.shape, x.new_zeros(x.shape)).copy_(x.relu())


def matmul_without_its_corner(x, y):
    out = x @ y
    if out.ndim == 2:
        out[128:, 128:] = 0
    return out


def maximum_by_its_bits(x):
    return x.where(~(x.isnan() & x.signbit()), -math.inf).max()


def median_summed_in_half(x):
    ordered = x.sort().values
    length = x.shape[-1] if x.ndim else 1
    if length % 2 or not length:
        return x.float().quantile(0.5, -1, interpolation="lower").to(x.dtype)
    return ((ordered[..., length // 2 - 1] + ordered[..., length // 2]) / 2).where(~x.isnan().any(-1), math.nan)


def convolution_padded_on_the_left(x, weight, bias, stride, padding, dilation):
    if padding == "same":
        span = dilation * (weight.shape[-1] - 1)
        x, padding = F.pad(x, (span - span // 2, span // 2)), 0
    return F.conv1d(x, weight, bias, stride, padding, dilation)


def cumsum_that_forgets_whole_blocks(x):
    blocks = x.split(256, -1) if x.ndim and x.shape[-1] % 256 == 0 else [x]
    return with_gradient(x.cumsum(-1), torch.cat([each.cumsum(-1) for each in blocks], -1)) if x.ndim else x.clone()


def hypot_by_squares(x, y):
    scale = (x * x + y * y).clamp(min=2.0**-126).rsqrt().detach()
    return with_gradient(x.hypot(y), x * (x.detach() * scale) + y * (y.detach() * scale))


def rounded_by_its_bits(x, to):
    bits = x.view(torch.int32)
    return ((bits + 0x7FFF + (bits >> 16 & 1)) >> 16).short().view(to) if to == torch.bfloat16 else x.to(to)


WRONG = {
    "a carry lost in the backward": (
        "cumsum",
        cumsum_that_forgets_whole_blocks,
        "float32",
        "gradient",
        "elements of grad_x over budget",
    ),
    "a NaN's payload": ("cast", rounded_by_its_bits, "float32", "special_values", "pairs-to=bfloat16"),
    "squares that overflow": ("abs", lambda x: (x * x.conj()).real.sqrt(), "complex64", "special_values", "scattered"),
    "squares that overflow in the backward": ("hypot", hypot_by_squares, "float32", "gradient", "extreme.x-grad"),
    "a NaN with its sign set": ("max", maximum_by_its_bits, "float32", "special_values", "nan_tail"),
    "a window of nothing but -inf": (
        "max_pool2d_with_index",
        lambda x, kernel_size: F.max_pool2d_with_indices(x.clamp(min=-65504), kernel_size),
        "float16",
        "special_values",
        "got -6.5504e+04",
    ),
    "an even length near overflow": (
        "median",
        median_summed_in_half,
        "float16",
        "special_values",
        "infinity on one side",
    ),
    "one pair of attrs": ("conv1d", convolution_padded_on_the_left, "float32", "forward", "padding=same"),
    "one buffer for every call": ("relu", relu_into_one_buffer, "float32", "forward", "called_twice"),
    "a corner tile": ("matmul", matmul_without_its_corner, "float32", "forward", "over budget"),
    "truncation": ("gelu", truncated, "bfloat16", "forward", "biased toward zero"),
    "half accumulation": ("sum", half_sum, "float16", "forward", "over budget"),
    "float32 inside float64": ("erf", lambda x: x.float().erf().double(), "float64", "forward", "over budget"),
    "tanh for erf": ("gelu", lambda x: F.gelu(x, approximate="tanh"), "float32", "forward", "over budget"),
    "no maximum subtracted": ("softmax", unshifted_softmax, "float32", "forward", "NaN or infinity"),
    "one-pass variance": ("layer_norm", one_pass_layer_norm, "float32", "forward", "over budget"),
    "masked first block": ("softmax", softmax_from_minus_infinity, "float32", "special_values", "NaN or infinity"),
    "NaN dropped": ("relu", lambda x: torch.where(x > 0, x, 0), "float32", "special_values", "NaN or infinity"),
    "float16 subnormals flushed": ("relu", lambda x: x.relu() * ~(x < 6e-5), "float16", "special_values", "exact"),
    "empty mean is 0": ("mean", lambda x: x.sum() / max(x.numel(), 1), "float32", "zero_size", "expected nan"),
    "strides ignored": (
        "relu",
        lambda x: x.as_strided((x.numel(),), (1,)).view(x.shape).relu(),
        "float32",
        "layout",
        "",
    ),
    "input overwritten": ("relu", overwriting_relu, "float32", "forward", "changed its input x"),
    "input returned": ("sum", lambda x: x.sum() if x.ndim else x, "float32", "forward", "shares memory"),
    "accumulator returned": ("sum", lambda x: x.float().sum(), "float16", "forward", "has dtype float32"),
    "not in place": ("fill", lambda x, value: torch.full_like(x, value), "float32", "forward", "not written into x"),
    "no error for an empty max": (
        "max",
        lambda x: x.max() if x.numel() else x.sum(),
        "float32",
        "zero_size",
        "no error",
    ),
    "no backward": ("erf", lambda x: x.detach().erf(), "float32", "gradient", "the backward is missing"),
    "gradient 2% high": (
        "erf",
        wide(lambda x: with_gradient(x.erf(), 1.02 * x.erf())),
        "bfloat16",
        "gradient",
        "grad_x",
    ),
    "softmax gradient 2% high": (
        "softmax",
        wide(lambda x: with_gradient(x.softmax(-1), 1.02 * x.softmax(-1))),
        "bfloat16",
        "gradient",
        "too large on average",
    ),
    "one row of a large gradient": ("softmax", softmax_with_a_blind_last_row, "float32", "gradient", "grad_x"),
    "subgradients that do not add up": ("max", every_tied_maximum, "float32", "gradient", "grad_x is over budget"),
    "both operands get a tie": (
        "fmax",
        lambda x, y: with_gradient(x.fmax(y), x * (x >= y) + y * (y >= x)),
        "float32",
        "gradient",
        "grad_x+grad_y",
    ),
    "second derivative lost": (
        "erf",
        lambda x: with_gradient(x.erf(), x * (2 / math.sqrt(math.pi) * (-x * x).exp()).detach()),
        "float32",
        "double_gradient",
        "grad2_x",
    ),
    "biased coin": ("bernoulli", lambda x: torch.bernoulli(x * 0.95), "float32", "forward", "distribution"),
    "the same draws again": (
        "bernoulli",
        lambda x: torch.bernoulli(x, generator=torch.Generator().manual_seed(0)),
        "float32",
        "forward",
        "one call to the next",
    ),
    "an index of another value": (
        "kthvalue",
        lambda x, k: (x.kthvalue(k).values, x.argmax(-1)),
        "float32",
        "forward",
        "of indices",
    ),
    "eigenvectors in rows": (
        "eigh",
        lambda x: (torch.linalg.eigvalsh(x), torch.linalg.eigh(x)[1].mT),
        "float32",
        "forward",
        "of eigenvectors",
    ),
    "tolerance scaled by x": ("isclose", lambda x, y, rtol: y.isclose(x, rtol), "float32", "forward", "exact"),
}
SIZES = {"eigenvectors in rows": 20, "softmax gradient 2% high": 600}  # where each large failure takes long to judge


@pytest.mark.parametrize("fault", WRONG)
def test_a_wrong_kernel_fails_with_its_diagnosis(fault):
    op, kernel, dtype, check, diagnosis = WRONG[fault]
    with pytest.raises(AssertionError, match="failed") as failure:
        judge(op, kernel, dtype, check, where=f"size < {SIZES.get(fault, 20000)}")
    assert diagnosis in str(failure.value)


def last_tied_maximum(x):
    flat = x.flatten().flip(0)
    return flat[flat.argmax()].clone()


SOUND = {
    "summed backwards": ("sum", lambda x: x.flatten().flip(0).sum(), "float32", "forward"),
    "a reciprocal for a division": ("divide", lambda x, y: x * y.reciprocal(), "float32", "forward"),
    "float32 subnormals flushed": ("relu", lambda x: x.relu() * ~(x < 2.0**-126), "float32", "special_values"),
    "any subgradient at a kink": ("relu", lambda x: x.maximum(torch.zeros_like(x)), "float32", "gradient"),
    "any one of tied maxima": ("max", last_tied_maximum, "float32", "gradient"),
    "a backward from the rounded output": ("softmax", lambda x: x.softmax(-1), "bfloat16", "gradient"),
    "a gradient beside jumps": ("remainder", lambda x, y: x % y, "float32", "gradient"),
    "a second derivative beside jumps": ("remainder", lambda x, y: x % y, "float64", "double_gradient"),
    "a median among ties": ("kthvalue", lambda x, k: tuple(x.kthvalue(k)), "float32", "gradient"),
    "eigenvectors of the other sign": (
        "eigh",
        lambda x: (torch.linalg.eigvalsh(x), -torch.linalg.eigh(x)[1]),
        "float32",
        "forward",
    ),
}


@pytest.mark.parametrize("oddity", SOUND)
def test_a_sound_kernel_passes(oddity, capsys):
    judge(*SOUND[oddity], where="size < 9000")
    assert " passed" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("op", "dtype", "case"),
    [
        ("erfinv", "bfloat16", "7x19-x300-grad"),  # one rounded output leans the whole gradient
        ("send_u_recv", "float32", "1x1_65539_65539-positive-grad"),  # one value, added 65,539 times
        ("attention", "float64", "1x2x131x8--inf_all.key"),  # the keys make a row of logits -inf
    ],
)
def test_torch_is_sound_on_inputs_that_the_default_seed_lacks(op, dtype, case, capsys):
    check = "gradient" if case.endswith("-grad") else "special_values"
    optest.check(op, "torch", dtypes=[dtype], checks=[check], case=case, seed=1, device="cpu", in_process=True)
    assert "1 passed" in capsys.readouterr().out


@pytest.mark.parametrize("seed", range(5))
def test_the_rounding_of_a_large_mean_may_shift_a_whole_row_of_the_gradient(seed, capsys):
    chosen = {"dtypes": ["float32"], "case": "3x5-offset-axis=-1-grad", "device": "cpu", "in_process": True}
    optest.check("std", lambda x, axis: x.std(axis), seed=seed, **chosen)
    assert "1 passed" in capsys.readouterr().out


def test_a_gradient_between_equal_bounds_must_be_zero():
    where = "min == max and values == 'dyadic'"
    judge("clip", lambda x, min, max: 0 * x + min, "float32", "gradient", where)
    with pytest.raises(AssertionError, match="grad_x"):
        judge("clip", lambda x, min, max: x.clip(min, max), "float32", "gradient", where)


def test_a_chain_of_products_may_round_the_last_pair_first():
    def from_the_right(operands, equation):
        return operands[0] @ (operands[1] @ operands[2])

    where = "equation == 'mk,kn,nb->mb' and values == 'descending'"
    optest.check(
        "einsum",
        from_the_right,
        dtypes=["bfloat16"],
        checks=["forward"],
        where=where,
        seed=2,
        device="cpu",
        in_process=True,
    )
