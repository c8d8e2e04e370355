"""Telling a device that is full from a kernel that has got a size wrong."""

import re

from optest.backends.calls import Request

# One allocation past these is no fault of the machine's. The scores of the longest attention case take 2**35 bytes.
_MOST_BYTES = 2**36
_MOST_HUGE_BYTES = 2**40
_ON_A_GPU = r"out.?of.?memory|_ALLOC_FAILED"
_OF_A_GPU = r"CUDA out of memory|^OutOfMemoryError"
_ON_THE_HOST = r"MemoryError|allocate memory|RESOURCE_?EXHAUSTED"
_ASKED = re.compile(r"allocat\w*\s+(?:more than\s+)?(\d[\d,]*\.?\d*(?:e\+?\d+)?)\s?([KMGTPE]?)i?B", re.IGNORECASE)


def lacked_memory(error: str, device: str, request: Request) -> bool:
    """Only a huge case may exhaust the host."""
    words = [_ON_A_GPU if device == "cuda" else _OF_A_GPU, *[_ON_THE_HOST] * bool(request.stretch)]
    most = _MOST_HUGE_BYTES if request.stretch else _MOST_BYTES
    return bool(re.search("|".join(words), error, re.IGNORECASE)) and _asked_bytes(error) <= most


def _asked_bytes(error: str) -> float:
    found = _ASKED.search(error)
    return float(found[1].replace(",", "")) * 1024 ** " KMGTPE".index(found[2].upper() or " ") if found else 0
