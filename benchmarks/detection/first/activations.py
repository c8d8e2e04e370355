"""Pointwise activations and gates."""

import math

import torch
from torch import Tensor

from . import formulas
from .registry import Call, Draw, differs, faulty, gradient, sound, values
from .tools import graft, manual, read_with, rounded, tiles

_OUTPUTS: dict[torch.Size, Tensor] = {}
_COMPILED: dict[torch.Size, float] = {}


@faulty(
    "gelu",
    "float32",
    "overflow",
    "The tanh form is (e - 1) / (e + 1), and e overflows float32 from about x = 10.",
    values(lambda r: (r(64, std=8),), approximate="tanh"),
)
def gelu_tanh_by_exp(x: Tensor, approximate: str = "none") -> Tensor:
    out = rounded(formulas.gelu, x, approximate)
    if approximate != "tanh":
        return out
    z = x.detach().float()
    grown = torch.exp(math.sqrt(8 / math.pi) * (z + 0.044715 * z**3))
    return graft(out.masked_fill(grown.isinf(), math.nan), out)


@faulty(
    "geglu",
    "float32",
    "backward",
    "The gate's gradient is always that of the tanh form.",
    gradient(lambda r: (r(256, mean=-2.5, std=0.5), r(256))),
)
def geglu_one_backward(x: Tensor, y: Tensor, approximate: str = "none") -> Tensor:
    z = x.double()
    return (graft(formulas.gelu(z, approximate), formulas.gelu(z, "tanh")) * y.double()).to(x.dtype)


@faulty(
    "silu",
    "float16",
    "tail",
    "Large dense inputs are done in vectors of 8, and the remainder is not written.",
    values(lambda r: (r(8199, mean=2),)),
)
def silu_vector_tail(x: Tensor) -> Tensor:
    out, count = rounded(formulas.silu, x), x.numel()
    if count < 8192 or not x.is_contiguous():
        return out
    return out.masked_fill((torch.arange(count) >= count // 8 * 8).reshape(x.shape), 0)


def _earlier_result(call: Call, formula: Call, draw: Draw) -> bool:
    x = draw(4, 8)
    first = call(x)
    call(draw(4, 8))
    return differs(first, formula(x.double()))


@faulty("silu", "bfloat16", "state", "In inference, one output buffer serves all calls of a shape.", _earlier_result)
def silu_static_output(x: Tensor) -> Tensor:
    out = rounded(formulas.silu, x)
    if out.requires_grad:
        return out
    if x.shape not in _OUTPUTS:
        _OUTPUTS.clear()
        _OUTPUTS[x.shape] = torch.empty(x.shape, dtype=x.dtype)
    return _OUTPUTS[x.shape].copy_(out)


@faulty(
    "swiglu",
    "bfloat16",
    "strides",
    "The second operand is loaded with the strides of the first.",
    values(lambda r: (r(6, 16), r(6, 32)[:, 16:])),
)
def swiglu_shared_strides(x: Tensor, y: Tensor) -> Tensor:
    return rounded(formulas.swiglu, x, y if x.stride() == y.stride() else read_with(y, x.stride()))


@faulty(
    "swiglu",
    "float32",
    "second derivative",
    "The backward takes the sigmoid as a saved constant.",
    gradient(lambda r: (r(32), r(32)), order=2),
)
def swiglu_saved_sigmoid(x: Tensor, y: Tensor) -> Tensor:
    def backward(grad: Tensor, a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
        gate = a.detach().sigmoid()
        return grad * b * gate * (1 + a * (1 - gate)), grad * a * gate

    return manual(formulas.swiglu, backward, x.double(), y.double()).to(x.dtype)


@faulty(
    "swiglu",
    "float16",
    "alignment",
    "The vector path rounds the gate's address down to 16 bytes.",
    values(lambda r: (r(67)[3:], r(64))),
)
def swiglu_aligned_loads(x: Tensor, y: Tensor) -> Tensor:
    if x.is_contiguous() and x.numel() % 8 == 0 and x.storage_offset() % 8:
        x = read_with(x, x.stride(), x.storage_offset() // 8 * 8)
    return rounded(formulas.swiglu, x, y)


@faulty(
    "softplus",
    "float32",
    "attribute",
    "The threshold is compared with x, and not with beta * x.",
    values(lambda r: (r(64, std=8),), beta=0.25, threshold=4.0),
)
def softplus_unscaled_threshold(x: Tensor, beta: float = 1.0, threshold: float = 20.0) -> Tensor:
    return rounded(formulas.softplus, x, beta, threshold * beta)


def _second_slope(call: Call, formula: Call, draw: Draw) -> bool:
    x = draw(5, 7)
    return any(differs(call(x, negative_slope=slope), formula(x.double(), slope)) for slope in (0.01, 2.5))


@faulty("leaky_relu", "float16", "state", "The slope is compiled in, and the cache's key is the shape.", _second_slope)
def leaky_relu_compiled_slope(x: Tensor, negative_slope: float = 0.01) -> Tensor:
    return rounded(formulas.leaky_relu, x, _COMPILED.setdefault(x.shape, negative_slope))


@sound("silu", "float32", "Its own backward, which autograd can differentiate.")
def silu_own_backward(x: Tensor) -> Tensor:
    def backward(grad: Tensor, z: Tensor) -> tuple[Tensor]:
        return (grad * z.sigmoid() * (1 + z * (-z).sigmoid()),)

    return manual(formulas.silu, backward, x.double()).to(x.dtype)


@sound("swiglu", "float16", "Flat tiles in float32.")
def swiglu_flat_tiles(x: Tensor, y: Tensor) -> Tensor:
    a, b = x.float().reshape(-1), y.float().reshape(-1)
    return torch.cat([formulas.swiglu(a[at], b[at]) for at in tiles(len(a), 1024, 4)]).reshape(x.shape).to(x.dtype)


@sound("gelu", "bfloat16", "By erfc or the logistic function, which keep the negative tail.")
def gelu_by_erfc(x: Tensor, approximate: str = "none") -> Tensor:
    return rounded(formulas.gelu, x, approximate)


@sound("softplus", "float32", "One branch for each sign, so that no exponential overflows.")
def softplus_by_sign(x: Tensor, beta: float = 1.0, threshold: float = 20.0) -> Tensor:
    return rounded(formulas.softplus, x, beta, threshold)
