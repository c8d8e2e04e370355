import base64
import math
import zlib

import numpy as np
import pytest

from optest.formats.elements import FORMATS
from optest.report.reproducers.literals import array_source


def unpack(dtype, text):
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), dtype)


@np.errstate(invalid="ignore")  # a signalling NaN
def read_back(source, fmt):
    written = eval(source, {"np": np, "inf": math.inf, "nan": math.nan, "unpack": unpack})
    return fmt.round(np.array(written, fmt.compute.carrier))


@pytest.mark.parametrize("fmt", FORMATS.values(), ids=FORMATS)
@pytest.mark.parametrize("shape", [(), (0, 3), (2, 3), (5, 41), (3, 700)])
def test_any_bits_are_written_exactly(fmt, shape):
    rng, size = np.random.default_rng(0), math.prod(shape)
    bits = rng.integers(0, 2 if fmt.kind == "bool" else 2 ** (fmt.bits or 8), size * fmt.itemsize, np.uint8)
    drawn = fmt.round(fmt.decode(bits.view(fmt.carrier))) if fmt.bits else fmt.decode(bits.view(fmt.carrier))
    if fmt.inexact:
        drawn[:4] = fmt.round(np.array([-0.0, 0.0, np.nan, -np.inf]))[:size]
    for flat in (drawn, np.resize(drawn[:3], size), np.repeat(drawn[:5], size // 5 + 1)[:size]):
        values = flat.reshape(shape)
        back = read_back(array_source(values, fmt), fmt)
        assert back.shape == shape
        assert repr(back.tolist()) == repr(values.tolist())  # which tells -0.0 from 0.0, and no NaN from another


def test_a_nan_keeps_its_sign_and_payload():
    fmt, codes = FORMATS["bfloat16"], [0x7FC0, 0xFFC0, 0x7FFF]
    assert fmt.encode(read_back(array_source(fmt.decode(np.uint16(codes)), fmt), fmt)).tolist() == codes


def test_plain_values_read_plainly():
    single = FORMATS["float32"]
    assert array_source(single.round(np.array([0.1, -0.0])), single) == "[0.1, -0.0]"
    assert array_source(np.ones(65_537), single) == "np.resize([1.0], (65537,))"
    assert array_source(np.append(np.ones(99), np.inf), single) == "np.repeat([1.0, inf], [99, 1])"
