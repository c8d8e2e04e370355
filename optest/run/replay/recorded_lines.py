"""The lines of a recording, as data in torch's own terms."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from optest.errors import OptestError
from optest.formats.elements import Shape
from optest.run.replay.model import Skip
from optest.seals import digest

HEADER = {"format": "optest record", "version": 1}


@dataclass(frozen=True)
class RecordedTensor:
    dtype: str
    shape: Shape
    strides: tuple[int, ...] | None = None  # None if contiguous
    grad: bool = False
    values: Any = None  # never recorded, but a translation can give some

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def to(self, dtype: str | None) -> "RecordedTensor":
        return replace(self, dtype=dtype or self.dtype)

    def permute(self, axes: Sequence[int]) -> "RecordedTensor":
        shape, strides = (
            tuple(each[axis] for axis in axes) for each in (self.shape, self.strides or _packed(self.shape))
        )
        return replace(self, shape=shape, strides=_unless_packed(shape, strides))

    def reshape(self, shape: Sequence[int]) -> "RecordedTensor":
        if self.strides and tuple(shape) != self.shape:
            raise Skip("the spec takes this tensor in another shape, which its strides do not allow")
        return replace(self, shape=tuple(shape))


@dataclass(frozen=True)
class Withheld:
    """A value that the recorder left out."""

    kind: str

    def __bool__(self) -> bool:
        raise Skip(f"the recording does not describe a {self.kind} that this call depends on")


@dataclass(frozen=True)
class Recorded:
    name: str
    arguments: Mapping[str, Any]  # in the order of torch's signature; by position if it has none
    unset: frozenset[str]  # those at torch's default
    returns: str | None  # the dtype of the first result
    autocast: bool


def recording_text(calls: Sequence[Mapping[str, Any]]) -> str:
    """The first and the last call carry a digest of all, so that a file cut at either end is seen to be edited."""
    seal = {"digest": digest(json.dumps(calls))}
    return _json_lines([{**call, **seal} if at in (0, len(calls) - 1) else call for at, call in enumerate(calls)])


def is_own_recording(text: str) -> bool:
    """Whether `text` is as the recorder writes it, with digests or without."""
    try:
        calls = [{key: each for key, each in json.loads(line).items() if key != "digest"} for line in text.splitlines()]
    except (ValueError, AttributeError, RecursionError):
        return False
    return all("count" in call for call in calls[1:]) and text in (recording_text(calls[1:]), _json_lines(calls[1:]))


def _json_lines(calls: Sequence[Mapping[str, Any]]) -> str:
    return "".join(json.dumps(line) + "\n" for line in (HEADER, *calls))


def read_line(line: int, text: str) -> tuple[str, dict[str, Any] | None]:
    """The name of the function and the line's fields, which are None for the header."""
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Skip(f"not a whole line of JSON: {getattr(error, 'msg', 'it is too large')}") from None
    if isinstance(fields, dict) and fields.get("format") == HEADER["format"]:
        if fields.get("version") != HEADER["version"]:
            cause = f"this recording has version {fields.get('version')!r:.20}, and optest reads {HEADER['version']}"
            raise OptestError(f"line {line}: {cause}; upgrade optest, or record again")
        return "", None
    if not isinstance(fields, dict) or not isinstance(fields.get("call"), str):
        raise Skip('not a recorded call: it has no "call"')
    return fields["call"], fields


def decoded(fields: Mapping[str, Any]) -> Recorded:
    try:
        return Recorded(
            name=fields["call"],
            arguments={name: _value(each) for name, each in fields["args"].items()},
            unset=frozenset(fields.get("unset", ())),
            returns=next(map(str, fields.get("returns", ())), None),
            autocast=fields.get("autocast") is True,
        )
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        raise Skip("not a recorded call: its arguments are malformed") from None


def _value(value: Any) -> Any:
    match value:
        case list():
            return [_value(each) for each in value]
        case {"tensor": _, "layout": layout}:
            return Withheld(f"{layout} tensor")
        case {"tensor": str(dtype), "shape": list(lengths)}:
            shape, strides = tuple(lengths), tuple(value.get("strides") or _packed(lengths))
            if len(shape) != len(strides) or not all(type(each) is int and each >= 0 for each in shape + strides):
                raise ValueError
            return RecordedTensor(dtype, shape, _unless_packed(shape, strides), value.get("grad") is True)
        case {"float": str(text)}:
            return float(text)
        case {"torch": str(name)}:
            return name
        case {"slice": [_, _, _] as bounds}:
            return slice(*_value(bounds))
        case {"withheld": str(kind)}:
            return Withheld(kind)
        case dict():
            raise ValueError
    return value


def _packed(shape: Sequence[int]) -> tuple[int, ...]:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def _unless_packed(shape: Shape, strides: tuple[int, ...]) -> tuple[int, ...] | None:
    steps = zip(shape, strides, _packed(shape), strict=True)
    return None if 0 in shape or all(length == 1 or own == packed for length, own, packed in steps) else strides
