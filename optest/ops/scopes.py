"""The names that the expressions of kernels and known issues may use."""

from optest.ops.model import Op

# What a `where` can ask about a case, beside the spec's own inputs, attrs and dims.
CASE_FACTS = (
    *("dtype", "device", "check", "values", "layout"),
    *("contiguous", "noncontiguous", "aligned", "ndim", "size", "grad", "frozen", "unused", "omitted", "numbers"),
)
# And what a known issue's `data` can, beside those and the arrays.
DATA_FACTS = ("has_nan", "has_inf", "has_zero", "has_ties", "largest", "smallest", "terms")


def where_names(op: Op) -> tuple[str, ...]:
    shaped = (name for name, input_ in op.inputs.items() if input_.forms)
    return (*shaped, *op.attrs, *op.dims, *CASE_FACTS)


def forward_names(op: Op) -> tuple[str, ...]:
    return (*op.inputs, *op.attrs, *op.dims, *op.outputs, "dtype", "device", "stream")


def backward_names(op: Op) -> tuple[str, ...]:
    return (*forward_names(op), *(f"grad_{name}" for name in (*op.outputs, *op.grad)))


def data_names(op: Op) -> tuple[str, ...]:
    return (*op.inputs, *op.outputs, *op.attrs, *op.dims, *CASE_FACTS, *DATA_FACTS)
