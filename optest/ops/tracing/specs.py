"""A spec's reference that is written in torch."""

from collections.abc import Mapping
from typing import Any

import torch

from optest.errors import OptestError
from optest.ops.leaves import flattened, nested
from optest.ops.model import Op
from optest.ops.traces import Call, OutsideDomain
from optest.ops.tracing.references import Leaves, TorchReference
from optest.ops.tracing.validation import validated


def tracer(op: Op, call: Call) -> TorchReference | None:
    """None if it does not take tensors either. The error that NumPy arrays meet is then the one to report."""
    dtypes = {"dtype", *(name for name, attr in op.attrs.items() if attr.kind == "dtypes")}

    def function(tensors: Leaves, scalars: Mapping[str, Any]) -> Leaves:
        scope = {name: getattr(torch, each) if name in dtypes else each for name, each in scalars.items()}
        outputs = flattened(list(op.outputs), op.reference.run({**scope, **nested(tensors)}))
        if others := [type(each).__name__ for each in outputs.values() if not isinstance(each, torch.Tensor)]:
            raise TypeError(f"it gave {others[0]}, where a tensor was expected")
        return outputs

    try:
        reference, _ = validated(TorchReference(function), call)
    except OutsideDomain as error:
        if "torch" not in op.reference.names:
            return None
        raise op.reference.place.error(str(error)) from error
    except OptestError as error:
        raise op.reference.place.error(str(error)) from error
    if op.branch or op.reference_grad or not all(each.is_unique for each in op.outputs.values()):
        raise op.reference.place.error("`invariant`, `cdf`, `branch` and `reference_grad` need a NumPy reference")
    return reference
