"""The tensors that a workload keeps in safetensors files."""

import math
import os
from pathlib import Path

import numpy as np
import torch

from optest.ops.problems import float4
from optest.ops.problems.fields import Field, parsed

_CODES = {
    **{"float64": "F64", "float32": "F32", "float16": "F16", "bfloat16": "BF16", "bool": "BOOL", "uint8": "U8"},
    **{"float8_e4m3fn": "F8_E4M3", "float8_e5m2": "F8_E5M2", **{f"int{n}": f"I{n}" for n in (8, 16, 32, 64)}},
}


def stored_tensor(source: Field, dtype: str, shape: tuple[int, ...]) -> torch.Tensor:
    """`source` has a `path` and a `tensor_key`. The path starts at one of the folders that the workload lies in."""
    name, key = source["path"].text(), source["tensor_key"]
    candidates = (folder / name for folder in Path(source.place.file).absolute().parents)
    if not (path := next(filter(os.path.isfile, candidates), None)):
        raise source["path"].error(f"there is no {name} in the workload's folder, nor in any above it")
    try:
        with path.open("rb") as file:
            length, size = int.from_bytes(file.read(8), "little"), path.stat().st_size
            if length > size - 8:
                raise source["path"].error(f"{name} is no safetensors file; if it is a Git LFS pointer, pull it")
            header = parsed(file.read(length).decode(errors="replace"), str(path))
        entry = header[key.choice("tensor", header.items())]
        found = entry["dtype"].text(), tuple(each.length() for each in entry["shape"].members())
        if dtype in float4.NAMES and shape and found[0] == "F4":  # the file counts codes, and the definition may too
            shape = (*shape[:-1], shape[-1] // (2 if found[1] == shape else 1))
            found = "U8", (*found[1][:-1], *(each // 2 for each in found[1][-1:]))
        dtype = "uint8" if dtype in float4.NAMES else dtype
        if found != (_CODES[dtype], shape):
            raise key.error(f"it is {found[0]} {list(found[1])}, and the definition asks for {dtype} {list(shape)}")
        offsets, count = entry["data_offsets"].members(), math.prod(shape) * getattr(torch, dtype).itemsize
        if not offsets or (start := 8 + length + offsets[0].length()) + count > size:
            raise source["path"].error(f"{name} is cut short")
        data = torch.from_numpy(np.fromfile(path, np.uint8, count, offset=start))
    except OSError as error:
        raise source["path"].error(f"cannot read {name}: {error.strerror}") from None
    return data.view(getattr(torch, dtype)).view(shape) if count else torch.zeros(shape, dtype=getattr(torch, dtype))
