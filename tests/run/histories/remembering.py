"""Kernels for any framework that keep something on their weight, so only a case that reuses it can show their faults.

Each is sound while FAULTY is false.
"""

FAULTY = True


def _cached(w, key, make):
    if not hasattr(w, "kept") or w.kept[0] != key:
        w.kept = key, make()
    return w.kept[1]


def _version(w):
    return w._version if hasattr(w, "_version") else w.inplace_version


def refilled(x, w, scale):
    return x * _cached(w, None if FAULTY else _version(w), lambda: w * 1) * scale


def reconfigured(x, w, scale):
    return x * _cached(w, (_version(w), None if FAULTY else scale), lambda: w * scale)


def grown(x, w, scale):
    rows = _cached(w, None if FAULTY else len(x), lambda: len(x))
    out = x * w * scale
    out[rows:] = 0
    return out


def backward_twice(x, w, scale):
    """Its backward works in the tensor that its forward saved."""
    saved, out = w * scale, x * 1

    def backward(grad):
        result = grad * saved
        if FAULTY:
            saved[...] = 0
        return result

    if getattr(out, "requires_grad", False) or not getattr(out, "stop_gradient", True):
        out.register_hook(backward)
    return (x * saved).detach() + (out - out.detach())
