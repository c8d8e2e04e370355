import math
import random

import pytest

from optest.backends.paddle.lines import Dtype
from optest.run.replay.model import Skip
from optest.run.replay.paddle_syntax import PaddleTensor, parse


def only(text):
    (value,) = parse(f"paddle.f({text}, )").arguments
    return value


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("list[1,list[],tuple(2,),]", [1, [], (2,)]),
        ("tuple()", ()),
        ("tuple(Ellipsis,None,slice(-1,None,2),)", (..., None, slice(-1, None, 2))),
        ("-math.inf", -math.inf),
        ("complex(1.0,-2e-3)", 1 - 0.002j),
        ('"list[ij, Place(cpu)->"', "list[ij, Place(cpu)->"),
        ("(1-2e-3j)", 1 - 0.002j),
        ("-1.5+2j", -1.5 + 2j),
        ("(inf-infj)", complex(math.inf, -math.inf)),
        ("Dtype(float16)", Dtype("float16", "Dtype")),
        ("VarType(bfloat16)", Dtype("bfloat16", "VarType")),
        ("type(numpy.int32)", Dtype("int32", "numpy.int32")),
        ("type(float)", Dtype("float64", "float")),
    ],
)
def test_values(text, value):
    assert only(text) == value


def test_tensors():
    assert vars(only('Tensor(paddle.Size([2, 0]),"uint16",place=Place(gpu:0))')) == vars(
        PaddleTensor((2, 0), "bfloat16")
    )
    assert only('Tensor([2, 3],"bool",is_contiguous=False,strides=[1, 2])').strides == (1, 2)


@pytest.mark.parametrize(
    "text",
    [
        "hello",
        "paddle.abs(",
        "paddle.abs(1)(2)",
        "paddle.abs(1); paddle.abs(2)",
        "paddle.abs(1 + 1)",
        "paddle.abs(*[1])",
        "paddle.abs(**x)",
        "paddle.abs(x=1, x=2)",
        'paddle.abs(Tensor([-1],"float32"))',
        'paddle.abs(Tensor([1.5],"float32"))',
        'paddle.abs(Tensor([2],"float128"))',
        'paddle.abs(Tensor([2],"float32",strides=[1, 1]))',
        'paddle.abs(Tensor([2],"float32",sparse=True))',
        "paddle.abs(\0)",
        pytest.param(f"paddle.abs({'list[' * 5000}{']' * 5000})", id="deep"),
        pytest.param(f"paddle.abs({'-' * 20000}1)", id="signs"),
        pytest.param(f"paddle.abs(complex({'9' * 400},0))", id="huge"),
    ],
)
def test_anything_else_is_skipped(text):
    with pytest.raises(Skip):
        parse(text)


def test_a_line_is_not_evaluated(tmp_path):
    with pytest.raises(Skip, match="not a value of this format"):
        parse(f"paddle.abs(open({str(tmp_path / 'made')!r}, 'w'), )")
    assert not list(tmp_path.iterdir())


def drawn(rng, depth=0):
    """A value, and its text in the format."""
    kind = rng.randrange(4 if depth < 3 else 2)
    if kind == 0:
        value = rng.choice([None, True, rng.randint(-99, 99), rng.gauss(0, 1) * 10.0 ** rng.randint(-30, 30)])
        return value, str(value)
    if kind == 1:
        value = "".join(rng.choices("list[](),=-> ", k=rng.randrange(9)))
        return value, f'"{value}"'
    members = [drawn(rng, depth + 1) for _ in range(rng.randrange(4))]
    values, texts = [each[0] for each in members], "".join(f"{each[1]}," for each in members)
    return (values, f"list[{texts}]") if kind == 2 else (tuple(values), f"tuple({texts})")


def test_what_is_written_is_read_back():
    rng = random.Random(0)
    for _ in range(300):
        value, text = drawn(rng)
        line = parse(f"paddle.nn.f({text}, key={text}, )")
        assert (line.api, line.arguments, line.keywords) == ("paddle.nn.f", (value,), {"key": value})


def test_a_damaged_line_is_read_or_skipped():
    rng, skipped = random.Random(1), 0
    whole = 'paddle.f(Tensor([2, 3],"float32"), list[1,-2,], k=tuple(slice(0,None,1),Dtype(int8),complex(0,1),), )'
    for _ in range(1000):
        at = rng.randrange(len(whole))
        try:
            parse(whole[:at] + rng.choice(["", *'()[],"=-.*x0']) + whole[at + rng.randrange(3) :])
        except Skip:
            skipped += 1
    assert 500 < skipped < 1000
