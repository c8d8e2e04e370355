"""Counting the arithmetic that torch's own operators do in a call."""

from typing import Any

from torch.utils.flop_counter import flop_registry

from optest.ops.recording.describing import tensors_in
from optest.ops.tracing.recorder import Mode
from optest.ops.tracing.schemas import Operator, schema_of

# These only make or move values, as the wrapper of any kernel may.
_MOVING = {"clone", "copy_", "_to_copy", "_unsafe_view", "fill_", "zero_", "set_", "resize_", "_local_scalar_dense"}


class WorkCounter(Mode):
    def __init__(self) -> None:
        super().__init__()
        self.flops = 0  # in matrix products, convolutions and attention
        self.elements = 0  # of the largest tensor of each other operator

    @property
    def work(self) -> int:
        return self.flops + self.elements

    def __torch_dispatch__(self, operator: Operator, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        returned, name = operator(*args, **(kwargs or {})), schema_of(operator).name
        operands = list(tensors_in([*args, *(kwargs or {}).values()]))
        is_idle = operator.is_view or name in _MOVING or name.startswith("new_") or name.endswith("_like")
        if operator.namespace != "aten" or is_idle or not operands:
            return returned
        if count := flop_registry.get(operator.overloadpacket):
            self.flops += count(*args, **(kwargs or {}), out_val=returned)
        else:
            self.elements += max(each.numel() for each in (*operands, *tensors_in(returned)))
        return returned
