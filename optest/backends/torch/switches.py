"""torch's settings that decide which code a kernel runs, to carry from one process to another."""

import importlib
import sys
from collections.abc import Callable, Mapping
from functools import partial
from operator import attrgetter
from typing import Any

import torch

Switch = tuple[Callable[[], Any], Callable[[Any], object] | None]  # without a setter, it can only be compared

_ATTRIBUTES = (
    *(f"{home}fp32_precision" for home in ("", "cuda.matmul.", "cudnn.", "cudnn.conv.", "cudnn.rnn.")),
    *(f"mkldnn.{home}fp32_precision" for home in ("", "matmul.", "conv.", "rnn.")),
    *("cuda.matmul.allow_fp16_accumulation", "opt_einsum.enabled", "mkldnn.enabled", "mkldnn.deterministic"),
    *(f"cudnn.{name}" for name in ("enabled", "benchmark", "deterministic")),
)
# Each has a `_get_` and a `_set_` function in torch._C. The first ones also set some of the attributes.
_NATIVE = ("float32_matmul_precision", "cudnn_allow_tf32")
_LATER_NATIVE = (
    *(f"cublas_allow_{dtype}_reduced_precision_reduction" for dtype in ("fp16", "bf16")),
    *("math_sdp_allow_fp16_bf16_reduction", "sdp_priority_order", "nnpack_enabled"),
    *("linalg_preferred_backend", "blas_preferred_backend"),
)
_CONFIGS = ("torch._dynamo.config", "torch._inductor.config", "torch._functorch.config")


def read() -> dict[str, Any]:
    return {name: _value(getter) for name, (getter, _) in _switches().items()}


def write(wanted: Mapping[str, Any]) -> None:
    for module in {name.partition(":")[0] for name in wanted} & set(_CONFIGS):
        importlib.import_module(module)
    known = _switches()
    for name, value in wanted.items():
        getter, setter = known.get(name, (None, None))
        if getter and setter and value is not None and _value(getter) != value:
            setter(value)


def _value(getter: Callable[[], Any]) -> Any:
    try:
        return getter()
    except RuntimeError:  # the older TF32 switches refuse to answer once the newer ones are in use
        return None


def _switches() -> dict[str, Switch]:
    """In the order in which they are to be set."""
    cuda = torch.backends.cuda
    found: dict[str, Switch] = {name: _native(name) for name in _NATIVE}
    found |= {name: _attribute(name) for name in _ATTRIBUTES}
    found |= {name: _native(name) for name in _LATER_NATIVE}
    for name in ("flash", "mem_efficient", "math", "cudnn"):
        found[f"{name}_sdp"] = getattr(cuda, f"{name}_sdp_enabled"), getattr(cuda, f"enable_{name}_sdp")
    for device in ("cpu", "cuda"):
        for name, getter in (("enabled", torch.is_autocast_enabled), ("dtype", torch.get_autocast_dtype)):
            setter = getattr(torch, f"set_autocast_{name}")
            found[f"{device} autocast {name}"] = partial(getter, device), partial(setter, device)
    for module in filter(None, map(sys.modules.get, _CONFIGS)):
        for key in module._config:
            if isinstance(getattr(module, key), int | float | str):
                found[f"{module.__name__}:{key}"] = partial(getattr, module, key), partial(setattr, module, key)
        found[f"{module.__name__}:other settings"] = partial(_other_settings, module), None
    return found | {
        "default dtype": (torch.get_default_dtype, torch.set_default_dtype),
        "default device": (lambda: str(torch.get_default_device()), torch.set_default_device),
        "current device": (_current_device, torch.cuda.set_device),
        "threads": (torch.get_num_threads, torch.set_num_threads),
        "grad mode": (torch.is_grad_enabled, torch._C._set_grad_enabled),
        "inference mode": (torch.is_inference_mode_enabled, None),
        "deterministic algorithms": (torch.get_deterministic_debug_mode, torch.set_deterministic_debug_mode),
        "attention fast path": (torch.backends.mha.get_fastpath_enabled, torch.backends.mha.set_fastpath_enabled),
        "flushing of denormals": (lambda: sys.float_info.min / 2 == 0, torch.set_flush_denormal),
        "modes": (_modes, None),
        "overrides of its operators": (_overrides, None),
    }


def _native(name: str) -> Switch:
    def setter(value: Any) -> None:
        getattr(torch._C, f"_set_{name}")(*value if isinstance(value, tuple) else [value])

    return getattr(torch._C, f"_get_{name}"), setter


def _attribute(path: str) -> Switch:
    home, _, name = f"backends.{path}".rpartition(".")
    return partial(getattr, owner := attrgetter(home)(torch), name), partial(setattr, owner, name)


def _other_settings(config: Any) -> dict[str, str]:
    """Those that are not plain values, such as a custom pass, and that are not at their defaults."""
    values = {key: getattr(config, key) for key, entry in config._config.items() if not entry.alias}
    return {
        key: repr(sorted(map(repr, value)) if isinstance(value, set) else value)
        for key, value in values.items()
        if not isinstance(value, int | float | str) and value != config._config[key].default
    }


def _current_device() -> int:
    return torch.cuda.current_device() if torch.cuda.is_initialized() else 0


def _modes() -> tuple[list[str], int]:
    functions = [type(mode).__name__ for mode in torch.overrides._get_current_function_mode_stack()]
    return [name for name in functions if name != "DeviceContext"], torch._C._len_torch_dispatch_stack()


def _overrides() -> list[str]:
    return sorted(key for key in torch.library._impls if key.startswith("aten/") and not key.endswith("/Meta"))
