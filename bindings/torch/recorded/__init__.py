"""How `optest replay` reads torch's functions, where no spec's `torch:` kernel is that very call.

These modules never import torch. `torch.f` also stands for the method `f`, for aten's `f` and for `f_`.
"""

from . import layers, math, shapes

RULES = layers.RULES | math.RULES | shapes.RULES

# Arguments that choose where a result goes, or which kernel makes it, and leave its values alone.
PLACEMENT = frozenset(
    (
        *("out", "inplace", "device", "pin_memory", "non_blocking", "copy", "memory_format", "requires_grad"),
        *("generator", "cudnn_enable", "cudnn_enabled", "_stacklevel"),
    )
)

_F = "torch.nn.functional"
# Each takes the same arguments in the same order as the function that it is mapped to.
ALIASES = {
    **{f"torch.arc{name}": f"torch.a{name}" for name in ("cos", "cosh", "sin", "sinh", "tan", "tanh", "tan2")},
    **{
        f"torch.special.{name}": f"torch.{name}"
        for name in ("digamma", "erf", "erfc", "erfinv", "exp2", "expm1", "i0", "log1p", "logit", "logsumexp", "sinc")
    },
    **{f"torch.__{name}__": f"torch.{name}" for name in ("eq", "gt", "lt", "pow")},
    **{f"torch.__{i}{name}__": f"torch.bitwise_{name}" for name in ("and", "or", "xor") for i in ("", "i")},
    **{f"{_F}.{name}": f"torch.{name}" for name in ("relu", "softmax", "log_softmax", "layer_norm", "rms_norm")},
    **{f"torch.{name}": f"{_F}.{name}" for name in ("gelu", "silu", "linear", "prelu", "conv1d", "conv2d", "conv3d")},
    "torch.__floordiv__": "torch.floor_divide",
    "torch.__ipow__": "torch.pow",
    "torch.absolute": "torch.abs",
    "torch.clamp": "torch.clip",
    "torch.concat": "torch.cat",
    "torch.concatenate": "torch.cat",
    "torch.det": "torch.linalg.det",
    "torch.divide": "torch.div",
    "torch.fix": "torch.trunc",
    "torch.greater": "torch.gt",
    "torch.inverse": "torch.linalg.inv",
    "torch.less": "torch.lt",
    "torch.linalg.matmul": "torch.matmul",
    "torch.multiply": "torch.mul",
    "torch.negative": "torch.neg",
    "torch.special.expit": "torch.sigmoid",
    "torch.special.gammaln": "torch.lgamma",
    "torch.special.log_softmax": "torch.log_softmax",
    "torch.special.softmax": "torch.softmax",
    "torch.subtract": "torch.sub",
    "torch.true_divide": "torch.div",
}
