"""Normalisation and attention."""

import math

from optest.run.replay.model import Skip
from optest.run.replay.paddle_drafts import Draft, reshaped, unused, view

from .registry import amends


@amends("F.layer_norm")
def layer_norm(line: Draft) -> None:
    """The spec normalises the last axis, so several are merged."""
    x, lengths = line["x"], line.take("normalized_shape")
    lengths = (lengths,) if isinstance(lengths, int) else tuple(lengths)
    if x.shape[x.ndim - len(lengths) :] != lengths:
        line.invalid = "normalized_shape is not the end of x's shape"
    elif len(lengths) > 1:
        reshaped(x, (*x.shape[: -len(lengths)], math.prod(lengths)))
        line.finish = lambda returned: returned.flatten(-len(lengths))
        for each in filter(None, (line["weight"], line["bias"])):
            reshaped(each, (each.size,))


@amends("F.batch_norm", "F.group_norm", "F.prelu")
def data_format(line: Draft) -> None:
    formats = dict.fromkeys(("NC", "NCL", "NCDHW"), "NCHW") | dict.fromkeys(("NLC", "NDHWC"), "NHWC")
    line["data_format"] = formats.get(line["data_format"], line["data_format"])


@amends("F.batch_norm")
def batch_norm(line: Draft) -> None:
    """Paddle's running variance is the biased one, so only the output is the spec's."""
    if (stored := line.take("use_global_stats")) is not None:
        line["training"] = not stored
    line["momentum"], line.outputs = 1 - line["momentum"], ("out",)
    for name in ("running_mean", "running_var"):
        view(line[name], lambda seen: seen.clone())


@amends("F.instance_norm")
def instance_norm(line: Draft) -> None:
    """Paddle documents the running statistics and the momentum as unused."""
    unused(line.take("running_mean"), line.take("running_var"), line.take("momentum"))
    if line["data_format"] in ("NC", "NCL", "NCDHW"):
        line["data_format"] = "NCHW"


@amends("F.scaled_dot_product_attention")
def attention(line: Draft) -> None:
    """Paddle has the heads after the sequence."""
    if not line.take("training"):
        line.take("dropout_p")
    for tensor in (line["query"], line["key"], line["value"]):
        batch, length, heads, width = tensor.shape
        view(tensor, lambda seen: seen.transpose([0, 2, 1, 3]).contiguous(), shape=(batch, heads, length, width))
    line.finish = lambda returned: returned.transpose([0, 2, 1, 3])


@amends("incubate.F.fused_multi_head_attention")
def fused_multi_head_attention(line: Draft) -> None:
    """One of its two normalisations is used."""
    used, idle = ("pre_ln", "ln") if line["pre_layer_norm"] else ("ln", "pre_ln")
    for part in ("scale", "bias", "epsilon"):
        unused(line[f"{idle}_{part}"])
        line[f"{idle}_{part}"] = line[f"{used}_{part}"]
    if not line.take("training") and line["mode"] == "upscale_in_train":
        line["dropout_rate"] = line["attn_dropout_rate"] = 0.0
    if not line["transpose_qkv_wb"]:
        line["num_heads"] = line["qkv_weight"].shape[1]


@amends("incubate.F.fused_bias_dropout_residual_layer_norm")
def fused_bias_dropout_residual_layer_norm(line: Draft) -> None:
    if line["training"] and line["dropout_rate"] not in (0, 1):
        raise Skip("cannot be mapped: the spec has no random dropout")


@amends("incubate.F.fused_linear_activation")
def fused_linear_activation(line: Draft) -> None:
    line["activation"] = None if line["activation"] == "none" else line["activation"]
