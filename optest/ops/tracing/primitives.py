"""The operators of torch that are recorded as they are, each with the kind of its rounding error."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import torch

from optest.ops.recording.describing import tensors_in
from optest.ops.traces import Kind
from optest.ops.tracing.tensors import is_inexact

Apply = Callable[[Sequence[torch.Tensor]], Any]
Terms = Callable[[Apply, Sequence[torch.Tensor], torch.Tensor], tuple[Any, torch.Tensor]]


class Rule(NamedTuple):
    kind: Kind
    terms: Terms | None = None


def _first(apply: Apply, operands: Sequence[torch.Tensor], change: Callable[[torch.Tensor], Any]) -> torch.Tensor:
    return next(tensors_in(apply([change(each) if is_inexact(each) else each for each in operands]))).abs()


def _magnitudes(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.abs().to(tensor.dtype)


def _reduction(apply: Apply, operands: Sequence[torch.Tensor], result: torch.Tensor) -> tuple[Any, torch.Tensor]:
    return operands[0].numel() / max(result.numel(), 1), _first(apply, operands, _magnitudes)


def _matrices(apply: Apply, operands: Sequence[torch.Tensor], result: torch.Tensor) -> tuple[Any, torch.Tensor]:
    return operands[0].shape[-1], _first(apply, operands, _magnitudes)


def _linear(apply: Apply, operands: Sequence[torch.Tensor], result: torch.Tensor) -> tuple[Any, torch.Tensor]:
    """An operator that is linear in each operand counts its own terms when it is given ones."""
    return _first(apply, operands, torch.ones_like), _first(apply, operands, _magnitudes)


def _window(apply: Apply, operands: Sequence[torch.Tensor], result: torch.Tensor) -> tuple[Any, torch.Tensor]:
    """An average of n terms turns a single 1 into 1 / n."""
    impulse = torch.zeros_like(operands[0])
    impulse[..., *(length // 2 for length in impulse.shape[-2:])] = 1
    weight = float(apply([impulse]).max())
    count = max(1 / weight if weight else 1, operands[0].numel() / result.numel())
    return count, _first(apply, operands, _magnitudes)


def _interpolation(apply: Apply, operands: Sequence[torch.Tensor], result: torch.Tensor) -> tuple[Any, torch.Tensor]:
    """A weight comes from a rounded coordinate, so its error grows with the image, also where it should be 0."""
    extent = max(*operands[0].shape[2:], *result.shape[2:])
    blurred = _first(apply, operands, lambda each: each.abs() + _typical(each, range(2, each.ndim)))
    return 1, 2 * extent * blurred


def _chain(apply: Apply, operands: Sequence[torch.Tensor], result: torch.Tensor) -> tuple[Any, torch.Tensor]:
    """Each factor of a long product adds a relative error."""
    return max(operands[0].numel() / max(result.numel(), 1), *operands[0].shape, 1), result.abs()


def _log_chain(apply: Apply, operands: Sequence[torch.Tensor], result: torch.Tensor) -> tuple[Any, torch.Tensor]:
    count = max((*operands[0].shape, 1))
    return count, result.abs() + math.sqrt(count)


def _typical(values: torch.Tensor, axes: Sequence[int]) -> torch.Tensor:
    return values.abs().nan_to_num(0.0, 0.0).square().mean(tuple(axes), keepdim=True).sqrt()


def _transform(apply: Apply, operands: Sequence[torch.Tensor], result: torch.Tensor) -> tuple[Any, torch.Tensor]:
    """The error of a fast transform is spread over the whole result (Higham, 2002, chapter 24)."""
    stages = math.log2(max(*operands[0].shape, *result.shape, 2))
    return 1, result.abs() + stages * _typical(result, range(result.ndim))


def _solution(apply: Apply, operands: Sequence[torch.Tensor], result: torch.Tensor) -> tuple[Any, torch.Tensor]:
    """A solver is stable in the norm of each matrix. Its condition shows in how the result follows the operands."""
    order = operands[0].shape[-1]
    nudge = 2.0**-30

    def nudged(each: torch.Tensor) -> torch.Tensor:
        noise = torch.randn(each.shape, dtype=each.dtype, generator=torch.Generator().manual_seed(0), device="cpu")
        return each * (1 + nudge * noise.to(each.device))

    moved = next(tensors_in(apply([nudged(each) if is_inexact(each) else each for each in operands])))
    axes = range(max(min(operands[0].ndim - 2, result.ndim - 1), 0), result.ndim)
    return order, math.sqrt(order) * (result.abs() + _typical(result, axes) + _typical(moved - result, axes) / nudge)


def _named(rule: Rule, names: str) -> dict[str, Rule]:
    return dict.fromkeys(names.split(), rule)


EXACT, STEP, SUM = Rule("exact"), Rule("step"), Rule("sum", _linear)
MATRICES, CONVOLUTION = Rule("product", _matrices), Rule("product", _linear)
RULES: Mapping[str, Rule] = {
    **_named(
        EXACT,
        """
        clone cat stack flip roll repeat tril triu diag_embed constant_pad_nd im2col pixel_shuffle pixel_unshuffle
        reflection_pad1d reflection_pad2d reflection_pad3d replication_pad1d replication_pad2d replication_pad3d
        upsample_nearest1d upsample_nearest2d upsample_nearest3d
        _upsample_nearest_exact1d _upsample_nearest_exact2d _upsample_nearest_exact3d
        index _unsafe_index index_select gather take embedding masked_select where masked_fill masked_scatter fill
        scatter index_put index_copy index_fill slice_scatter select_scatter diagonal_scatter
        select_backward slice_backward diagonal_backward complex conj_physical _conj_physical
        neg abs copysign maximum minimum fmax fmin clamp clamp_min clamp_max relu hardtanh amax amin aminmax max min
        isnan isinf isposinf isneginf
        """,
    ),
    **_named(STEP, "round floor ceil trunc sign sgn heaviside histc _unique2 unique_consecutive"),
    **_named(Rule("rounded"), "mul div reciprocal sqrt"),
    **_named(Rule("difference"), "add sub rsub"),
    **_named(
        Rule("function"),
        """
        exp exp2 expm1 log log2 log10 log1p pow rsqrt sigmoid tanh erf erfc erfinv
        sin cos tan asin acos atan atan2 sinh cosh asinh acosh atanh hypot polar angle
        """,
    ),
    **_named(Rule("sum", _reduction), "sum nansum"),
    **_named(
        SUM,
        """
        cumsum trace index_add scatter_add embedding_dense_backward col2im unfold_backward bincount
        _embedding_bag _embedding_bag_forward_only _embedding_bag_backward
        avg_pool2d_backward avg_pool3d_backward _adaptive_avg_pool2d_backward _adaptive_avg_pool3d_backward
        max_pool2d_with_indices_backward max_pool3d_with_indices_backward
        adaptive_max_pool2d_backward adaptive_max_pool3d_backward
        reflection_pad1d_backward reflection_pad2d_backward reflection_pad3d_backward
        replication_pad1d_backward replication_pad2d_backward replication_pad3d_backward
        upsample_nearest1d_backward upsample_nearest2d_backward upsample_nearest3d_backward
        _upsample_nearest_exact1d_backward _upsample_nearest_exact2d_backward _upsample_nearest_exact3d_backward
        """,
    ),
    **_named(
        Rule("sum", _interpolation),
        """
        upsample_linear1d upsample_bilinear2d upsample_trilinear3d upsample_bicubic2d
        upsample_linear1d_backward upsample_bilinear2d_backward upsample_trilinear3d_backward
        upsample_bicubic2d_backward
        """,
    ),
    **_named(Rule("sum", _window), "avg_pool2d avg_pool3d _adaptive_avg_pool2d _adaptive_avg_pool3d"),
    **_named(Rule("sum", _chain), "prod cumprod"),
    **_named(Rule("sum", _log_chain), "logcumsumexp"),
    **_named(Rule("sum", _transform), "_fft_r2c _fft_c2r _fft_c2c"),
    **_named(
        Rule("sum", _solution),
        """
        linalg_solve_triangular triangular_solve _linalg_solve_ex linalg_lu_solve linalg_inv_ex linalg_cholesky_ex
        cholesky_solve
        """,
    ),
    **_named(MATRICES, "mm bmm mv dot vdot"),
}
# These take a tensor only for its shape, dtype or device.
TEMPLATED = frozenset(
    ("zeros_like", "ones_like", "empty_like", "full_like", "new_zeros", "new_ones", "new_empty", "new_full")
) | {"new_empty_strided"}


def rule_for(name: str, arguments: Mapping[str, Any]) -> Rule | None:
    """`arguments` go by their names in the operator's schema."""
    reduce = arguments.get("reduce")
    if arguments.get("accumulate") or reduce in ("add", "sum", "mean"):
        return SUM
    if reduce in ("amax", "amin"):
        return EXACT
    if name in ("abs", "sgn") and arguments["self"].is_complex():
        return Rule("function")
    if name in ("mul", "div", "add", "sub") and _changes_no_digit(name, arguments["self"], arguments["other"]):
        return EXACT
    return None if isinstance(reduce, str) else RULES.get(name)


def _changes_no_digit(name: str, first: Any, second: Any) -> bool:
    if name == "mul" and torch.bool in (getattr(each, "dtype", None) for each in (first, second)):
        return True
    if not isinstance(second, int | float) or not (isinstance(first, torch.Tensor) and is_inexact(first)):
        return False
    return abs(math.frexp(second)[0]) == 0.5 if name in ("mul", "div") else second == 0
