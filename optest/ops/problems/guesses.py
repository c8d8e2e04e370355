"""The values that SOL-ExecBench gives a random input, by its name and its description."""

import math
import re

import torch


def guessed(name: str, description: str, normal: torch.Tensor) -> torch.Tensor:
    """`normal` is a draw of the input's shape. The first guess that fits counts."""
    words, is_matrix = description.lower(), normal.ndim > 1

    def named(pattern: str) -> bool:
        return bool(re.fullmatch(pattern, name))

    if named(r".*norm\d*_(weight|bias)"):
        return torch.full_like(normal, name.endswith("weight"))
    is_causal = named("(attention|causal)_mask") or ("attention mask" in words and "causal" in words)
    if is_causal and is_matrix and normal.shape[-1] == normal.shape[-2]:
        return torch.full_like(normal, torch.finfo(normal.dtype).min).triu(1)
    is_binary = named(".*_mask") and re.search(r"binary|\{0, 1}|0 or 1|1\.0 for valid|0\.0 for masked", words)
    if is_binary or named("(x|text|aspect_ratio|drop|attention)_mask"):
        return (normal > 0).to(normal.dtype)
    if named("(cos|sin)(_cached)?|rope_(cos|sin)"):
        return normal.cos() if "cos" in name else normal.sin()
    if named(r"(.*_)?(r?std|var|variance)\d*"):
        return normal.abs() + 0.1
    if decays := {"A": (-1, -0.001), "A_log": (-5, -1), "A_cumsum": (-0.1, 0), "g": (-5, 0)}.get(name):
        return normal.uniform_(*decays).cumsum(-1) if name == "A_cumsum" else normal.uniform_(*decays)
    if named("(attn|attention|routing)_weights") or ("softmax" in words and "output" in words):
        return normal.float().softmax(-1).to(normal.dtype)
    if is_matrix and named(r"(weight|.*_(weights?|projs?|weight_matrix))\d*"):
        return normal / math.sqrt(normal.shape[-1] or 1)
    return normal
