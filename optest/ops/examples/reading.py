"""From a kernel, a reference and one example call to an op."""

import importlib
import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from optest.errors import OptestError, Place, unknown
from optest.formats.elements import FORMATS, Array
from optest.ops import limits
from optest.ops.deadlines import Patience
from optest.ops.examples import lengths, modules
from optest.ops.examples.arguments import identifier, read_call, settings_of
from optest.ops.examples.callables import ExampleKernel, ExampleReference
from optest.ops.examples.contents import Contents, held, is_banded
from optest.ops.examples.devices import Placement, placement, selected
from optest.ops.examples.floats import float_contents, with_domains
from optest.ops.examples.integers import integer_contents, unread_contents, with_metadata
from optest.ops.examples.probes import Probe
from optest.ops.examples.shortening import Values, shortened
from optest.ops.expressions import Expression
from optest.ops.model import Attr, Dim, Example, Input, Listed, Op, Output, WholeExample
from optest.ops.traces import Call, OutsideDomain, ordered_strides
from optest.ops.tracing.references import TorchReference, unfused
from optest.ops.tracing.tensors import dtype_of, format_of, is_inexact, to_array, to_carrier
from optest.ops.tracing.validation import Exits, validated

_MOST_ASKED = 2**20  # elements. A larger case repeats a small one, or has had its work measured
_OTHER_NUMBER = 0.75  # times a number in the call. It keeps a probability, a rate or an epsilon what it is


@dataclass(frozen=True)
class ExampleCall:
    """What the user gave."""

    kernel: Callable[..., Any]
    reference: Callable[..., Any]
    args: Sequence[Any]
    kwargs: Mapping[str, Any]
    place: Place
    parameters: Mapping[str, modules.Source] = field(default_factory=dict)
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    weights: Sequence[torch.Tensor] = ()  # the arguments that keep their shapes and scales, as parameters do
    is_problem: bool = False  # large results then make it model-sized too


class ExampleReader:
    """The kernel is ready at once, so that its process can start while the reference is being asked."""

    def __init__(self, call: ExampleCall, device: str | None, stack: ExitStack) -> None:
        """Until `stack` is closed, the example's GPU is the current one."""
        self.call, self._probes = call, list[Probe]()
        template, values = read_call(call.reference, call.args, call.kwargs)
        self.tensors = {name: each for name, each in values.items() if isinstance(each, torch.Tensor)}
        self.arguments = [name for name, each in self.tensors.items() if id(each) not in map(id, call.weights)]
        self.scalars = {name: each for name, each in values.items() if name not in self.tensors}
        sources = modules.paired(call.kernel, call.reference, call.parameters)
        state = self._add_state(sources)
        self.placement = self._placement(device)
        self.device = self.placement.device
        stack.enter_context(selected(self.placement))
        self.function = ExampleReference(call.reference, template, state, self.placement)
        self.whole = Values(self.tensors, self.scalars)
        self.orders = {name: order for name in self.arguments if (order := _order(self.tensors[name]))}
        small = shortened(self.whole, self.arguments, self._size)
        if small.size > limits.CASE_ELEMENTS:
            cause = f"the example has {small.size:,} elements, and its reference takes no shorter call"
            raise OptestError(f"{cause}; the limit is then {limits.CASE_ELEMENTS:,}")
        self.tensors, self.scalars = dict(small.tensors), dict(small.scalars)
        self.example = self._example()
        start = time.monotonic()
        self.returned, aliases = self._first_call()
        self.patience = Patience(time.monotonic() - start)
        by_plain_name = {modules.plain_name(at): name for at, name in state.items()}
        own, shared = modules.state_of(call.kernel), {at: self.tensors[name] for at, name in by_plain_name.items()}
        alike = (at for at, each in sources.items() if own[at].dtype == modules.value_of(each, shared).dtype)
        self.kernel = ExampleKernel(
            call.kernel,
            template,
            sources,
            by_plain_name,
            tuple(self.returned),
            self.function.keys,
            self.function.written,
            aliases,
            self.placement,
            frozenset(name for name, each in self.returned.items() if each.device.type != self.device),
            frozenset(alike),
        )
        self.wrt = self._differentiated(sources, by_plain_name)
        stack.callback(self._close)

    def _close(self) -> None:
        """Let go of the example. An op outlives its check in the planner's caches."""
        self.kernel.close()
        self.example.inputs.clear()  # type: ignore[attr-defined]
        for holder in (self.function, self.kernel, *self._probes, self):
            vars(holder).clear()

    def preload(self) -> None:
        """Autograd loads sympy at its first backward. A fork that is made after this need not do so again."""
        if self.wrt:
            importlib.import_module("torch.fx.experimental.symbolic_shapes")

    def late_notes(self) -> list[str]:
        """Those that are known only once the cases have run."""
        missed = self.patience.missed
        return [f"other shapes or values for which the reference gave no result in time: {missed}"] * bool(missed)

    def _add_state(self, sources: Mapping[str, modules.Source]) -> dict[str, str]:
        """Make an input of each of the reference's parameters and buffers that the kernel shares."""
        names: dict[int, str] = {}
        state, uses_all = {}, any(map(callable, sources.values()))
        for at, tensor in modules.state_of(self.call.reference).items():
            if uses_all or modules.plain_name(at) in sources.values():
                name = identifier([modules.plain_name(at)], {*self.tensors, *self.scalars})
                state[at] = names.setdefault(id(tensor), name)
                self.tensors[state[at]] = tensor
        return state

    def _placement(self, asked: str | None) -> Placement:
        if not self.tensors:
            raise OptestError("`inputs` has no tensor: give the arguments of one call, as in inputs=(x, weight, 1e-6)")
        for name, tensor in self.tensors.items():
            if tensor.layout != torch.strided or tensor.is_nested or tensor.device.type not in ("cpu", "cuda"):
                raise OptestError(f"{name} is not a dense tensor on the CPU or a CUDA device")
        if (size := sum(each.numel() for each in self.tensors.values())) > limits.LISTED_ELEMENTS:
            raise OptestError(f"the example has {size:,} elements; the limit is {limits.LISTED_ELEMENTS:,}")
        devices = {name: each.device for name, each in self.tensors.items()}
        is_for_gpu = (asked or "").startswith("cuda") or any(each.is_cuda for each in self.tensors.values())
        return placement(devices, asked, torch.cuda.device_count() if is_for_gpu else 0)

    def _size(self, values: Values, is_taken: bool = False) -> int:
        """In elements, or 0 if the reference does not take the call."""
        if is_taken and not self.call.is_problem:
            return values.size
        formats = {name: format_of(each.dtype) for name, each in values.tensors.items()}
        call = Call(values.tensors, formats, values.scalars)
        try:
            watcher = TorchReference(self.function, self.device, self.placement.on_host).first_watched(call)[2]
        except OutsideDomain:
            return values.size * is_taken
        return max(values.size, watcher.largest * self.call.is_problem, 1)

    def _example(self) -> Call:
        inputs = {name: to_array(each) for name, each in self.tensors.items()}
        strides = {name: ordered_strides(inputs[name].shape, order) for name, order in self.orders.items()}
        return Call(inputs, {name: format_of(each.dtype) for name, each in self.tensors.items()}, self.scalars, strides)

    def _first_call(self) -> tuple[dict[str, torch.Tensor], dict[str, str]]:
        """The returned outputs, and those of them that are inputs which it has written into."""
        after, exits = dict[str, torch.Tensor](), Exits()

        def function(tensors: Any, scalars: Any) -> dict[str, torch.Tensor]:
            with exits:
                returned, state = self.function.run(tensors, scalars)
            after.update(state)
            return returned

        wrt = tuple(name for name, each in self.tensors.items() if each.requires_grad and torch.is_grad_enabled())
        reference = TorchReference(function, self.device, self.placement.on_host)
        with unfused():  # cuDNN would move a recurrent layer's weights, which looks like a write
            inputs, returned, watcher = reference.first_watched(replace(self.example, wrt=wrt))
        for at, name in self.function.state.items():
            if watcher.has_read(self.tensors[name]):
                raise OptestError(f"the reference keeps a view of {at} or closes over it, so it cannot get new values")
        storages = {each.untyped_storage(): name for name, each in inputs.items()}
        for name, each in after.items():
            if watcher.has_written(inputs[name]) or storages.get(each.untyped_storage()) != name:
                self.function.written[identifier(["new", name], {*inputs, *self.scalars, *returned})] = name
        if not (returned or self.function.written):
            raise OptestError("the reference returns no tensor and writes into none, so there is nothing to judge")
        self.unread = {name for name, each in inputs.items() if not watcher.has_read(each)}
        self.views = {
            name: storages[each.untyped_storage()]
            for name, each in returned.items()
            if each.untyped_storage() in storages
        }
        self.unread -= {*self.views.values(), *map(storages.get, exits.listed)}
        # Compiled code is called as a custom op, or is handed an empty tensor to fill.
        self.may_be_compiled = any("." in each or "empty" in each for each in watcher.operators)
        self.is_searched = bool(watcher.operators & {"searchsorted", "bucketize"})
        self.with_gradients = {name for name, each in returned.items() if each.requires_grad}
        self.with_gradients |= {name for name, source in self.function.written.items() if after[source].requires_grad}
        return returned, {name: each for name, each in self.views.items() if each in self.function.written.values()}

    def _differentiated(self, sources: Mapping[str, modules.Source], state: Mapping[str, str]) -> tuple[str, ...]:
        own = modules.state_of(self.call.kernel)
        frozen = {
            state[each] for name, each in sources.items() if isinstance(each, str) and not own[name].requires_grad
        }
        wanted = (name for name, each in self.tensors.items() if each.requires_grad and name not in frozen)
        return tuple(wanted) if self.with_gradients else ()

    def op(self, name: str, root: Path, dtypes: Sequence[str]) -> Op:
        """`dtypes` take the place of the example's own, in each tensor that has it."""
        reference = TorchReference(self.function, self.device, self.placement.on_host, patience=self.patience)
        if self.may_be_compiled:  # refuse it now, as on other shapes it could ruin this process or its GPU context
            validated(replace(reference, patience=None), replace(self.example, wrt=self.wrt))
        self._probes.append(probe := Probe(reference, self.example, self.orders))
        probe.contents = {each: self._contents(probe, each) for each in self.tensors}
        integers = [each for each in self.arguments if self.example.formats[each].kind == "int"]
        probe.contents |= with_metadata(probe, self.unread, integers)
        idle = {each for each in self.scalars if self._is_idle(probe, each)}
        search = lengths.Search(probe, self.arguments, self.unread | idle)
        found = search.lengths()
        small = lengths.resized(probe, search.shortened)
        free = [each for each, tensor in self.tensors.items() if tensor.is_floating_point() and tensor.numel()]
        probe.contents = with_domains(probe, *small, [each for each in free if each not in self.call.ranges])
        probe.contents |= self._given_ranges(probe)
        shapes = dict(small[0]) if probe.observe(*small) else probe.shapes
        inputs = {each: probe.values(each, shapes) for each in shapes}
        strides = {each: ordered_strides(shapes[each], order) for each, order in self.orders.items()}
        scalars = {**self.scalars, **(small[1] if shapes != probe.shapes else {})}
        trial = replace(self.example, inputs=inputs, scalars=scalars, strides=strides, wrt=self.wrt)
        reference, selects = validated(reference, trial)
        return _Writer(self, probe, found, root).op(name, reference, selects, idle, dtypes)

    def _contents(self, probe: Probe, name: str) -> Contents:
        example = self.example.inputs[name]
        if name not in self.arguments and is_banded(example):  # a buffer of which a kernel knows that it is causal
            return held(example)
        if is_inexact(self.tensors[name]):
            return float_contents(example, self.example.formats[name], self.is_searched)
        if name in self.unread:
            read = [each for each, tensor in self.tensors.items() if not (is_inexact(tensor) or each in self.unread)]
            return unread_contents(probe, name, read)
        # A kernel with an ignore_index of its own claims to handle it, whether or not the example has one.
        numbers = *self.scalars.values(), *settings_of(self.call.kernel, modules.module_of(self.call.kernel))
        return integer_contents(probe, name, [*dict.fromkeys(n for n in numbers if type(n) is int and n < 0)])

    def _given_ranges(self, probe: Probe) -> dict[str, Contents]:
        found = {}
        for given, bounds in self.call.ranges.items():
            name = identifier([given], ()) if given not in self.tensors else given
            if name not in self.tensors:
                raise OptestError(f"ranges: {unknown('tensor', str(given), self.tensors)}")
            try:
                low, high = map(float, bounds)
            except (TypeError, ValueError):
                low = high = math.nan
            if not (low <= high and self.example.formats[name].reaches(low, high)):
                raise OptestError(f"ranges: give {name} as (low, high), with a number of its dtype in between")
            found[name] = Contents(range=(low, high), scale=probe.contents[name].scale)
        return found

    def _is_idle(self, probe: Probe, name: str) -> bool:
        """Whether the reference ignores a whole number, such as a length that only the kernel needs."""
        if type(value := self.scalars[name]) is not int:
            return False
        seen = probe.observe(probe.shapes, {name: value + 1})
        return seen is not None and seen.is_like(probe.given)


class _Writer:
    """Puts what was learnt in the terms of a spec."""

    def __init__(self, reader: ExampleReader, probe: Probe, found: Sequence[lengths.Length], root: Path) -> None:
        self.reader, self.probe, self.root, self.place = reader, probe, root, reader.call.place
        self.dims: dict[str, lengths.Length] = {}
        for each in found:
            first = next(place for place in each.places if place.axis is not None)
            self.dims[identifier([*first], {*reader.tensors, *reader.scalars, *self.dims})] = each
        self.texts = {
            place: f"{factor} * " * (factor != 1) + name + f" + {more}" * bool(more)
            for name, each in self.dims.items()
            for place, (factor, more) in each.places.items()
        }
        self._work: dict[tuple[Any, ...], float] = {}

    def expression(self, text: str, **given: Any) -> Expression:
        return Expression(text, self.place, self.root, given=given)

    def resized(self, values: Sequence[int]) -> tuple[dict[str, tuple[int, ...]], dict[str, int]]:
        each = (dim.at(length) for dim, length in zip(self.dims.values(), values, strict=True))
        return lengths.resized(self.probe, {place: length for at in each for place, length in at.items()})

    def work(self, dims: Mapping[str, int], attrs: Mapping[str, Any], order: int = 0) -> float:
        key = (*(dims[name] for name in self.dims), *attrs.items(), bool(order))
        if key not in self._work:
            shapes, scalars = self.resized([dims[name] for name in self.dims])
            seen = self.probe.observe(shapes, {**scalars, **attrs}, wrt=self.reader.wrt if order else ())
            self._work[key] = seen.work if seen else math.inf
        return self._work[key]

    def op(self, name: str, reference: TorchReference, selects: bool, idle: set[str], dtypes: Sequence[str]) -> Op:
        reader, dtype = self.reader, self._dtype()
        if dtypes and not all(FORMATS[each].kind == FORMATS[dtype].kind == "float" for each in {*dtypes} - {dtype}):
            raise OptestError(f"the example is in {dtype}, and only one float dtype can stand in for another")
        attrs = {each: self._attr(each, each in idle) for each in reader.scalars}
        varied = [each for each, attr in attrs.items() if len(attr.listed) > 1]
        names = ", ".join([*self.dims, *varied])

        def is_valid(*values: Any) -> bool:
            shapes = self.resized(values[: len(self.dims)])[0].items()
            if sum(math.prod(shape) for each, shape in shapes if each in reader.arguments) > _MOST_ASKED:
                return True
            changed = zip(varied, values[len(self.dims) :], strict=True)
            others = {each: value for each, value in changed if value != reader.scalars[each]}
            return self.work(dict(zip(self.dims, values, strict=False)), others) < math.inf

        outputs = {each: Output(may_alias=reader.views.get(each)) for each in reader.returned}
        outputs |= {each: Output(in_place=source) for each, source in reader.function.written.items()}
        given = {each: dim.given for each, dim in self.dims.items()}
        sources_first = sorted(reader.tensors, key=lambda each: bool(self.probe.contents[each].source))
        return Op(
            name=name,
            family="",
            path=Path(self.place.file),
            root=self.root,
            inputs={each: self._input(each, dtype) for each in sources_first},
            dtypes=tuple(dtypes) or (dtype,),
            reference=self.expression(f"reference({', '.join((*reader.tensors, *reader.scalars))})"),
            dims={each: Dim(usual=length) for each, length in given.items()},
            attrs=attrs,
            outputs={at: replace(each, grad=at in reader.with_gradients) for at, each in outputs.items()},
            requires=self.expression(f"is_valid({names})", is_valid=is_valid),
            grad=reader.wrt,
            traced=reference,
            example=Example(
                dtype=dtype,
                given=Listed(self.place, given, reader.scalars, {}, reader.example.inputs),
                strides={} if (whole := self._whole()) else self._strides(reader.tensors),
                whole=whole,
                work=lambda dims, order: self.work(dims, {}, order),
                smallest=(given,),
                selects=selects,
                notes=tuple(self._notes()),
                narrows=any(each.dtype in (torch.float16, torch.bfloat16) for each in reader.returned.values()),
            ),
        )

    def _dtype(self) -> str:
        """That of the first floating-point tensor of 16 bits or more."""
        formats = self.reader.example.formats.values()
        return min(formats, key=lambda fmt: (fmt.kind != "float", not fmt.inexact, fmt.itemsize < 2)).name

    def _input(self, name: str, dtype: str) -> Input:
        contents, fmt, dims = self.probe.contents[name], self.reader.example.formats[name], ", ".join(self.dims)
        shape = enumerate(self.probe.shapes[name])

        def bound(*values: int) -> int:
            return contents.bound(self.resized(values)[0]) if contents.bound else 0

        def made(drawn: Array, rng: np.random.Generator, *values: int) -> Array:
            return np.asarray(contents.make(drawn, rng, self.resized(values)[0])) if contents.make else drawn

        return Input(
            self.place,
            forms=(tuple(self.expression(self.texts.get(lengths.Place(name, at), str(n))) for at, n in shape),),
            dtypes=() if fmt.name == dtype else (fmt.name,),
            range=contents.range,
            index_into=contents.bound and self.expression(f"bound({dims})", bound=bound),
            make=contents.make and self.expression(f"made({contents.source or name}, rng, {dims})", made=made),
            scale=contents.scale,
            order=self.reader.orders.get(name, ()),
            is_state=name not in self.reader.arguments,
        )

    def _attr(self, name: str, is_idle: bool) -> Attr:
        value, probe = self.reader.scalars[name], self.probe
        text = self.texts.get(lengths.Place(name, None))
        for contents in probe.contents.values():
            # The length of the longest segment, as in max_seqlen. That of all of them together will always do.
            # An idle number follows any axis of its length, which may be a coincidence.
            if contents.axes and type(value) is int and value == contents.longest and (is_idle or not text):
                ends = (self.texts.get(lengths.Place(of, at), str(probe.shapes[of][at])) for of, at in contents.axes)
                text = f"min({', '.join(ends)}, inf)"
                break
        if text:
            return Attr("values", values=self.expression(f"[{text}]"))
        other = not value if type(value) is bool else value * _OTHER_NUMBER
        seen = probe.observe(probe.shapes, {name: other}) if type(value) is not int and other != value else None
        is_read = seen is not None and (type(value) is float or not seen.is_like(probe.given))
        return Attr("listed", (value, other) if is_read else (value,))

    def _whole(self) -> WholeExample | None:
        reader, whole = self.reader, self.reader.whole
        cut = [name for name, each in whole.tensors.items() if each.shape != reader.tensors[name].shape]
        if not cut:
            return None
        lengths, dims = whole.lengths(whole.tensors), {}
        for name, dim in self.dims.items():
            place, (factor, more) = next(each for each in dim.places.items() if each[0].axis is not None)
            dims[name] = (lengths[place] - more) // factor
        shapes = {name: tuple(each.shape) for name, each in whole.tensors.items()}
        return WholeExample(
            Listed(self.place, dims, whole.scalars, shapes, {}),
            self._strides(whole.tensors),
            lambda name, fmt: to_carrier(reader.whole.tensors[name].to(dtype_of(fmt))),
            is_all=any(name not in reader.arguments for name in cut),
        )

    def _strides(self, tensors: Mapping[str, torch.Tensor]) -> dict[str, tuple[int, ...]]:
        """Of the tensors of the call that have gaps or repeats."""
        reader, found = self.reader, {}
        for name in reader.arguments:
            tensor = tensors[name]
            if (
                tensor.numel()
                and not tensor.permute(reader.orders.get(name, tuple(range(tensor.ndim)))).is_contiguous()
            ):
                found[name] = tensor.stride()
        return found

    def _notes(self) -> Iterator[str]:
        for name, contents in self.probe.contents.items():
            yield from [f"{name} {contents.note}"] * bool(contents.note)
        reference = self.reader.call.reference
        shared = self.reader.function.state
        if kept := [modules.plain_name(each) for each in modules.state_of(reference) if each not in shared]:
            yield f"the kernel has no {', '.join(kept[:4])}{', ...' * (len(kept) > 4)}, so the reference's own stayed"


def _order(tensor: torch.Tensor) -> tuple[int, ...]:
    """Of its axes in memory, if that is not the usual one."""
    moving = [axis for axis in range(tensor.ndim) if tensor.shape[axis] > 1 and tensor.stride(axis)]
    ranked = iter(sorted(moving, key=lambda axis: -tensor.stride(axis)))
    order = tuple(next(ranked) if axis in moving else axis for axis in range(tensor.ndim))
    return () if order == tuple(range(tensor.ndim)) else order
