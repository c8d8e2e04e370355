"""Operators spelled out in primitives, where torch has no such form or its own would miss what sound kernels do.

Each function takes the recorder, and then the operator's arguments by their names in its schema.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor
from torch.utils._python_dispatch import _disable_current_modes

from optest.ops.traces import Undefined
from optest.ops.tracing.primitives import CONVOLUTION, EXACT, STEP, Rule

if TYPE_CHECKING:
    from optest.ops.tracing.recorder import Recorder

aten = torch.ops.aten
_BELOW_NAN = torch.finfo(torch.float64).max
COMPOSITES: dict[str, Callable[..., Any]] = {}


def _spells(*names: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    def register(function: Callable[..., Any]) -> Callable[..., Any]:
        COMPOSITES.update(dict.fromkeys(names, function))
        return function

    return register


def _biased(recorder: "Recorder", values: Tensor, bias: Tensor | None) -> Tensor:
    """Many kernels round a product before they add its bias."""
    return values if bias is None else recorder.store(values) + bias


@_spells("mean")
def mean(recorder: "Recorder", self: Tensor, dim: Any = None, keepdim: bool = False, **_: Any) -> Tensor:
    total = self.sum(dim or None, keepdim)
    return total / (self.numel() // max(total.numel(), 1))


@_spells("var", "std", "var_mean", "std_mean")
def variance(recorder: "Recorder", self: Tensor, dim: Any, correction: float | None, keepdim: bool) -> Any:
    name, centre = recorder.operator, self.mean(dim, True)
    count = self.numel() // max(centre.numel(), 1) - (1 if correction is None else correction)
    spread = (self - centre).abs().square().sum(dim or None, keepdim) / max(count, 0)
    spread = spread.sqrt() if name.startswith("std") else spread
    return (spread, centre.reshape(spread.shape)) if name.endswith("mean") else spread


def _log_softmax(recorder: "Recorder", values: Tensor, dim: int) -> Tensor:
    if values.ndim and not values.shape[dim]:
        raise Undefined("the reference takes a softmax over no elements")
    if not values.numel():
        return values.clone()
    top = values.amax(dim, True)
    shifted = values - top
    # A flash backward computes the scores again, with other rounding errors than the sum was made from.
    terms = recorder.terms_of(values) or (lambda: 0.0)
    return recorder.blur("log_sum", shifted - shifted.exp().sum(dim, True).log(), lambda: top.abs() + 2 * terms())


@_spells("_log_softmax")
def log_softmax(recorder: "Recorder", self: Tensor, dim: int, **_: Any) -> Tensor:
    return _log_softmax(recorder, self, dim)


@_spells("_softmax", "_safe_softmax")
def softmax(recorder: "Recorder", self: Tensor, dim: int, **_: Any) -> Tensor:
    is_safe, weights = recorder.operator == "_safe_softmax", _log_softmax(recorder, self, dim).exp()
    return weights.masked_fill(self.isneginf().all(dim, True), 0.0) if is_safe else weights


@_spells("_softmax_backward_data")
def softmax_backward(recorder: "Recorder", grad_output: Tensor, output: Tensor, dim: int, **_: Any) -> Tensor:
    weighted = grad_output * output
    recorder.contents(weighted).is_product = False  # no kernel stores these terms, whose sum has to cancel
    total = weighted.sum(dim, True)
    if terms := recorder.terms_of(grad_output):
        # In attention, a flash backward gets the same sum from the output and its gradient (Dao, 2023).
        total = recorder.blur("row_sum", total, lambda: (terms().hypot(grad_output) * output).sum(dim, True))
    return output * (grad_output - total)


@_spells("_log_softmax_backward_data")
def log_softmax_backward(recorder: "Recorder", grad_output: Tensor, output: Tensor, dim: int, **_: Any) -> Tensor:
    return grad_output - output.exp() * grad_output.sum(dim, True)


@_spells("gelu")
def gelu(recorder: "Recorder", self: Tensor, approximate: str) -> Tensor:
    return self * 0.5 * (1 + _gelu_parts(self, approximate)[0])


@_spells("gelu_backward")
def gelu_backward(recorder: "Recorder", grad_output: Tensor, self: Tensor, approximate: str) -> Tensor:
    odd, slope = _gelu_parts(self, approximate)
    return grad_output * 0.5 * (1 + odd + self * slope())


def _gelu_parts(x: Tensor, approximate: str) -> tuple[Tensor, Callable[[], Tensor]]:
    """erf or its approximation, and the derivative of that."""
    gain = math.sqrt(2 / math.pi)
    if approximate == "none":
        return (x * math.sqrt(0.5)).erf(), lambda: (x * x * -0.5).exp() * gain
    odd = ((x + x * x * x * 0.044715) * gain).tanh()
    return odd, lambda: (1 - odd * odd) * (1 + x * x * (3 * 0.044715)) * gain


@_spells("silu")
def silu(recorder: "Recorder", self: Tensor) -> Tensor:
    return self * self.sigmoid()


@_spells("softshrink_backward", "hardshrink_backward")
def shrink_backward(recorder: "Recorder", self: Tensor, lambd: float, **gradient: Tensor) -> Tensor:
    return next(iter(gradient.values())).masked_fill(self.abs() <= lambd, 0.0)


@_spells("addmm", "baddbmm", "addmv")
def biased_product(recorder: "Recorder", self: Tensor, beta: float, alpha: float, **factors: Tensor) -> Tensor:
    first, second = factors.values()
    product = first @ second if alpha == 1 else first @ second * alpha
    return _biased(recorder, product, None if not beta else self if beta == 1 else self * beta)


@_spells("_scaled_mm")
def scaled_product(
    recorder: "Recorder", self: Tensor, mat2: Tensor, scale_a: Tensor, scale_b: Tensor, bias: Tensor | None, **_: Any
) -> Tensor:
    return _biased(recorder, self @ mat2 * scale_a * scale_b, bias)


@_spells("_grouped_mm")
def grouped_product(recorder: "Recorder", self: Tensor, mat2: Tensor, offs: Tensor | None, **_: Any) -> Tensor:
    """`offs` has the end of each group along the rows, the columns or, for two matrices, the terms."""
    if offs is None:
        return self @ mat2
    recorder.is_dynamic |= not recorder.contents(offs).is_constant
    ends = [0, *map(int, offs)]
    groups = list(enumerate(map(slice, ends, ends[1:])))
    if self.ndim == mat2.ndim:
        return torch.stack([self[:, each] @ mat2[each] for _, each in groups])
    if ends != sorted(ends) or ends[-1] != (len(self) if self.ndim == 2 else mat2.shape[1]):
        raise Undefined("the reference's groups do not cover the result of their product")
    if self.ndim == 2:
        return torch.cat([self[each] @ mat2[at] for at, each in groups])
    return torch.cat([self[at] @ mat2[:, each] for at, each in groups], 1)


@_spells("convolution")
def convolution(recorder: "Recorder", input: Tensor, weight: Tensor, bias: Tensor | None, **geometry: Any) -> Tensor:
    product = recorder.record(CONVOLUTION, partial(aten.convolution.default, bias=None, **geometry), input, weight)
    recorder.note_sum(product, weight.numel() // max(product.shape[1], 1))
    return _biased(recorder, product, None if bias is None else _per_channel(bias, product))


@_spells("convolution_backward")
def convolution_backward(
    recorder: "Recorder", grad_output: Tensor, input: Tensor, weight: Tensor, output_mask: list[bool], **geometry: Any
) -> tuple[Tensor | None, ...]:
    shapes = input.shape, weight.shape

    def gradient(at: int, upstream: Tensor, other: Tensor) -> Tensor:
        unread = other.new_zeros(shapes[at])
        operands = (other, unread) if at else (unread, other)
        return aten.convolution_backward(upstream, *operands, **geometry, output_mask=[not at, bool(at), False])[at]

    products = (
        recorder.record(CONVOLUTION, partial(gradient, at), grad_output, other) if output_mask[at] else None
        for at, other in enumerate((weight, input))
    )
    return *products, grad_output.sum([0, *range(2, grad_output.ndim)]) if output_mask[2] else None


def _per_channel(values: Tensor, like: Tensor) -> Tensor:
    return values.reshape(-1, *[1] * (like.ndim - 2))


def _normalised(values: Tensor, axes: Sequence[int], eps: float) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """With the mean, the reciprocal of the standard deviation, and the variance."""
    centred = values - (centre := values.mean(axes, True))
    spread = (centred * centred).mean(axes, True)
    return centred * (scale := (spread + eps).rsqrt()), centre, scale, spread


@_spells("native_layer_norm")
def layer_norm(
    recorder: "Recorder", input: Tensor, normalized_shape: list[int], weight: Tensor, bias: Tensor, eps: float
) -> tuple[Tensor, ...]:
    unit, centre, scale, _ = _normalised(input, list(range(-len(normalized_shape), 0)), eps)
    return _biased(recorder, unit if weight is None else unit * weight, bias), centre, scale


def _affine(recorder: "Recorder", unit: Tensor, weight: Tensor | None, bias: Tensor | None) -> Tensor:
    scaled = unit if weight is None else unit * _per_channel(weight, unit)
    return _biased(recorder, scaled, None if bias is None else _per_channel(bias, unit))


@_spells("native_group_norm")
def group_norm(
    recorder: "Recorder", input: Tensor, weight: Tensor, bias: Tensor, group: int, eps: float, **sizes: int
) -> tuple[Tensor, ...]:
    unit, centre, scale, _ = _normalised(input.reshape(sizes["N"], group, sizes["C"] // group * sizes["HxW"]), [2], eps)
    return _affine(recorder, unit.reshape(input.shape), weight, bias), centre[..., 0], scale[..., 0]


@_spells("native_batch_norm")
def batch_norm(
    recorder: "Recorder",
    input: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    running_mean: Tensor,
    running_var: Tensor,
    training: bool,
    momentum: float,
    eps: float,
) -> tuple[Tensor, ...]:
    if not training:
        centre, scale = running_mean.clone(), (running_var + eps).rsqrt()
        unit = (input - _per_channel(centre, input)) * _per_channel(scale, input)
        return _affine(recorder, unit, weight, bias), centre, scale
    unit, centre, scale, spread = _normalised(input, [0, *range(2, input.ndim)], eps)
    if running_mean is not None:
        count = input.numel() // input.shape[1]
        running_mean.copy_(running_mean * (1 - momentum) + centre.flatten() * momentum)
        running_var.copy_(running_var * (1 - momentum) + spread.flatten() * momentum * count / (count - 1))
    return _affine(recorder, unit, weight, bias), centre.flatten(), scale.flatten()


@_spells("_fused_rms_norm")
def rms_norm(
    recorder: "Recorder", input: Tensor, normalized_shape: list[int], weight: Tensor | None, eps: float | None
) -> tuple[Tensor, ...]:
    eps = recorder.format.compute.epsilon if eps is None else eps
    scale = ((input * input).mean(list(range(-len(normalized_shape), 0)), True) + eps).rsqrt()
    return input * scale if weight is None else input * scale * weight, scale


@_spells("max.dim", "min.dim", "cummax", "cummin", "topk", "sort", "kthvalue", "median.dim")
def selection(recorder: "Recorder", self: Tensor, **options: Any) -> tuple[Tensor, Tensor]:
    """The choice is a step, and the values follow it."""
    operator, dim = recorder.overload, options["dim"]
    is_ordered = recorder.operator in ("max", "min", "cummax", "cummin") or options.get("stable")
    ranks = self
    if not is_ordered and _has_nan(self):  # NaNs rank above all, and tie with each other, as equal numbers do
        ranks = recorder.record(
            EXACT, lambda each: each.clamp(max=_BELOW_NAN).masked_fill(each.isnan(), math.inf), self
        )
    indices = recorder.record(STEP if is_ordered else Rule("ranking"), lambda each: operator(each, **options)[1], ranks)
    if recorder.operator in ("max", "min"):  # a rival that is just short of the maximum may have more noise than that
        return recorder.record(EXACT, lambda each: operator(each, **options)[0], self), indices
    if indices.ndim == self.ndim:
        return self.gather(dim, indices), indices
    return self.gather(dim, indices.unsqueeze(dim)).squeeze(dim), indices


def _has_nan(values: Tensor) -> bool:
    with _disable_current_modes():
        return bool(values.isnan().any())


@_spells("max_pool2d_with_indices", "max_pool3d_with_indices", "adaptive_max_pool2d", "adaptive_max_pool3d")
def max_pool(recorder: "Recorder", self: Tensor, **options: Any) -> tuple[Tensor, Tensor]:
    operator = recorder.overload
    indices = recorder.record(STEP, lambda each: operator(each, **options)[1], self)
    return recorder.record(EXACT, lambda each: operator(each, **options)[0], self), indices


@_spells("div.Tensor_mode", "div.Scalar_mode", "floor_divide")
def whole_quotient(recorder: "Recorder", self: Tensor, other: Any, rounding_mode: str | None = "floor") -> Tensor:
    return getattr(self / other, rounding_mode)() if rounding_mode else self / other


@_spells("remainder", "fmod")
def remainder(recorder: "Recorder", self: Any, other: Any) -> Tensor:
    whole = torch.floor if recorder.operator == "remainder" else torch.trunc
    return self - whole(self / other) * other


@_spells(
    "fake_quantize_per_tensor_affine_cachemask",
    "_fake_quantize_per_tensor_affine_cachemask_tensor_qparams",
    "fake_quantize_per_channel_affine_cachemask",
)
def fake_quantised(
    recorder: "Recorder", self: Tensor, scale: Any, zero_point: Any, quant_min: int, quant_max: int, **options: Any
) -> tuple[Tensor, Tensor]:
    """With the mask of the elements that were not clamped."""
    if "axis" in options:
        shape = -1, *[1] * (self.ndim - 1 - options["axis"] % self.ndim)
        scale, zero_point = scale.reshape(shape), zero_point.reshape(shape)
    codes = (self * (1 / scale)).round() + zero_point
    return (codes.clamp(quant_min, quant_max) - zero_point) * scale, (codes >= quant_min) & (codes <= quant_max)


@_spells("nan_to_num")
def nan_to_num(recorder: "Recorder", self: Tensor, nan: Any, posinf: Any, neginf: Any) -> Tensor:
    """Its defaults depend on the dtype."""
    top = recorder.format.largest
    limits = top if posinf is None else posinf, -top if neginf is None else neginf
    return recorder.record(EXACT, lambda each: each.nan_to_num(nan, *limits), self)


@_spells("_weight_norm_interface_backward")
def weight_norm_backward(
    recorder: "Recorder", grad_w: Tensor, saved_v: Tensor, saved_g: Tensor, saved_norms: Tensor, dim: int
) -> tuple[Tensor, Tensor]:
    along = (grad_w * saved_v).sum([axis for axis in range(grad_w.ndim) if axis != dim], True) / saved_norms
    return saved_g / saved_norms * (grad_w - saved_v * along / saved_norms), along


@_spells("_cdist_backward")
def distances_backward(recorder: "Recorder", grad: Tensor, x1: Tensor, x2: Tensor, p: float, cdist: Tensor) -> Tensor:
    if not 0 < p < math.inf:
        raise Undefined(f"the reference takes the gradient of cdist with p={p}, for which optest has no rule")
    apart, norms = x1[..., :, None, :] - x2[..., None, :, :], cdist[..., None]
    slopes = (apart.sign() * (apart.abs() / norms) ** (p - 1)).masked_fill(apart == 0, 0.0)
    return (grad[..., None] * slopes).sum(-2)


@_spells("_cdist_forward")
def distances(recorder: "Recorder", x1: Tensor, x2: Tensor, p: float, **_: Any) -> Tensor:
    return torch.linalg.vector_norm(x1[..., :, None, :] - x2[..., None, :, :], p, -1)


# Without cuDNN, a recurrent layer on a GPU takes each step in one of these. The last result is only for the backward.
@_spells("_thnn_fused_lstm_cell")
def lstm_cell(
    recorder: "Recorder",
    input_gates: Tensor,
    hidden_gates: Tensor,
    cx: Tensor,
    input_bias: Tensor | None,
    hidden_bias: Tensor | None,
) -> tuple[Tensor, ...]:
    gates = _biased(recorder, input_gates, input_bias) + _biased(recorder, hidden_gates, hidden_bias)
    i, f, g, o = (each.tanh() if at == 2 else each.sigmoid() for at, each in enumerate(gates.chunk(4, 1)))
    cy = recorder.store(f * cx + i * g)
    return o * cy.tanh(), cy, recorder.store(torch.cat([i, f, g, o], 1))


@_spells("_thnn_fused_lstm_cell_backward_impl")
def lstm_cell_backward(
    recorder: "Recorder",
    grad_hy: Tensor | None,
    grad_cy: Tensor | None,
    cx: Tensor,
    cy: Tensor,
    workspace: Tensor,
    has_bias: bool,
) -> tuple[Tensor | None, ...]:
    (i, f, g, o), squashed = workspace.chunk(4, 1), cy.tanh()
    grad_hy, grad_cy = (torch.zeros_like(cx) if each is None else each for each in (grad_hy, grad_cy))
    cell = grad_hy * o * (1 - squashed * squashed) + grad_cy
    parts = cell * g * i * (1 - i), cell * cx * f * (1 - f), cell * i * (1 - g * g), grad_hy * squashed * o * (1 - o)
    gates = recorder.store(torch.cat(parts, 1))
    return gates, cell * f, gates.sum(0) if has_bias else None


@_spells("_thnn_fused_gru_cell")
def gru_cell(
    recorder: "Recorder",
    input_gates: Tensor,
    hidden_gates: Tensor,
    hx: Tensor,
    input_bias: Tensor | None,
    hidden_bias: Tensor | None,
) -> tuple[Tensor, ...]:
    input_r, input_z, input_n = _biased(recorder, input_gates, input_bias).chunk(3, 1)
    hidden_r, hidden_z, hidden_n = _biased(recorder, hidden_gates, hidden_bias).chunk(3, 1)
    r, z = (input_r + hidden_r).sigmoid(), (input_z + hidden_z).sigmoid()
    n = (input_n + r * hidden_n).tanh()
    return n + z * (hx - n), recorder.store(torch.cat([r, z, n, hx, hidden_n], 1))


@_spells("_thnn_fused_gru_cell_backward")
def gru_cell_backward(
    recorder: "Recorder", grad_hy: Tensor, workspace: Tensor, has_bias: bool
) -> tuple[Tensor | None, ...]:
    r, z, n, hx, hidden_n = workspace.chunk(5, 1)
    grad_n = grad_hy * (1 - z) * (1 - n * n)
    shared = grad_n * hidden_n * r * (1 - r), grad_hy * (hx - n) * z * (1 - z)
    gates = [recorder.store(torch.cat([*shared, last], 1)) for last in (grad_n, grad_n * r)]
    return *gates, grad_hy * z, *(each.sum(0) if has_bias else None for each in gates)
