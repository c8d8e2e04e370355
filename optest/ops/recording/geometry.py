"""Which integer arguments are lengths and axes. The shapes give those away, so they are written after a readout."""

import re
from collections.abc import Sequence

_AXES = re.compile(r"(.*_)?(dims?|axis|axes)[0-9]?|dimension|source|destination")
_LENGTHS = re.compile(
    r"(.*_)?shape|sizes?|(input|output|kernel|split)_sizes?|split_size_or_sections|sections|chunks|repeats|reps"
    r"|strides?|pad|(output_)?padding|dilation|groups|(up|down)?scale_factor|((hop|win|window)_)?length"
    r"|steps|bins|n_fft|num_(classes|samples|groups|heads?|layers)|embed_dim_to_check"
)
# A letter is a length only in some functions: `k` is one in `topk`, a rank in `kthvalue` and a count in `rot90`.
_LETTERS = re.compile(r"(Tensor\.)?topk k|eye [nm]|randperm n|fft\.\w+ [ns]")


def is_geometry(call: str, parameter: str, shapes: Sequence[Sequence[int]], number: int) -> bool:
    """`shapes` are those of the call's tensors."""
    is_named = bool(_AXES.fullmatch(parameter) or _LENGTHS.fullmatch(parameter))
    call = re.sub(r"^torch\.ops\.aten\.(fft_)?", lambda found: "torch.fft." if found[1] else "torch.", call)
    if call.startswith("torch.") and not call.startswith("torch.ops."):
        return is_named or bool(_LETTERS.fullmatch(f"{call.removeprefix('torch.')} {parameter}"))
    # A custom op may mean anything by a name, so its tensors must bear the name out.
    if _AXES.fullmatch(parameter) and any(-len(shape) <= number < len(shape) for shape in shapes):
        return True
    may_be_length = is_named or re.fullmatch(r"[kmns]|num_.*|.*_(sizes?|length)", parameter)
    return bool(may_be_length) and any(number in shape for shape in shapes)
