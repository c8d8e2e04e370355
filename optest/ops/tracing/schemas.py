"""What an operator's schema says about its arguments."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import torch

from optest.ops.recording.describing import tensors_in

Operator = Any  # an overload in `torch.ops`
# On a GPU these check their values with an assertion, which ruins the caller's CUDA context.
ASSERTING = frozenset(
    """
    index index_put index_put_ _index_put_impl_ index_select index_add index_add_ index_copy index_copy_ index_fill
    index_fill_ gather take scatter scatter_ scatter_add scatter_add_ scatter_reduce scatter_reduce_ embedding
    _embedding_bag _embedding_bag_forward_only nll_loss_forward nll_loss2d_forward binary_cross_entropy
    repeat_interleave masked_scatter masked_scatter_ _assert_async put put_ index_reduce index_reduce_ _unsafe_index
    _unsafe_index_put embedding_renorm_ multi_margin_loss multilabel_margin_loss_forward max_unpool2d max_unpool3d
    segment_reduce
    """.split()  # noqa: SIM905
)
_FUSED_LAYERS = ("attention", "sdp", "rnn", "cudnn")


class Schema(NamedTuple):
    name: str  # such as `add`, for any of its overloads
    overload: str  # such as `add.Tensor`
    parameters: tuple[str, ...]
    defaults: Mapping[str, Any]
    written: tuple[str, ...]  # the parameters whose values it changes
    is_random: bool
    is_dynamic: bool  # the shape of its result depends on values
    is_composite: bool  # torch itself spells it out in others


@cache
def schema_of(operator: Operator) -> Schema:
    arguments, name = operator._schema.arguments, operator.overloadpacket.__name__
    name = name if operator.namespace == "aten" else f"{operator.namespace}.{name}"
    written = tuple(each.name for each in arguments if each.alias_info and each.alias_info.is_write)
    if name == "native_batch_norm":  # its schema does not admit it
        written += ("running_mean", "running_var")
    return Schema(
        name,
        f"{name}.{operator._overloadname}",
        tuple(each.name for each in arguments),
        {each.name: each.default_value for each in arguments if each.has_default_value()},
        () if torch.Tag.inplace_view in operator.tags else written,
        # A fused layer is traced in parts, among which its dropout shows.
        torch.Tag.nondeterministic_seeded in operator.tags and not any(each in name for each in _FUSED_LAYERS),
        torch.Tag.dynamic_output_shape in operator.tags,
        torch._C._dispatch_has_kernel_for_dispatch_key(operator.name(), "CompositeImplicitAutograd"),
    )


def by_name(schema: Schema, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Any]:
    return {**schema.defaults, **dict(zip(schema.parameters, args, strict=False)), **kwargs}


def written_by(schema: Schema, args: Sequence[Any], kwargs: Mapping[str, Any]) -> list[torch.Tensor]:
    if not schema.written:
        return []
    named = by_name(schema, args, kwargs)
    is_idle = schema.name == "native_batch_norm" and not named["training"]
    return [] if is_idle else list(tensors_in([named.get(name) for name in schema.written]))


def for_a_trial(name: str, tensor: torch.Tensor) -> torch.Tensor:
    """A copy on the CPU, where a bad index raises. Of a table that is only looked up, the shape will do."""
    if name in ("index", "index_select", "gather", "embedding") and tensor.is_floating_point():
        return torch.zeros((), dtype=tensor.dtype, device="cpu").expand(tensor.shape)
    return tensor.to("cpu", copy=True)
