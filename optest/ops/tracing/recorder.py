"""Recording operators on float64 tensors as a graph of primitives."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from operator import itemgetter, or_
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import torch
from torch._C import DispatchKey
from torch._decomp import decomposition_table
from torch.utils._python_dispatch import TorchDispatchMode, _disable_current_modes

from optest.errors import OptestError
from optest.formats.elements import FORMATS, Format
from optest.ops.recording.describing import tensors_in
from optest.ops.summands import Summands, joined, note_product, started_sums
from optest.ops.traces import Arithmetic, Kind, Operation, fits
from optest.ops.tracing.composites import COMPOSITES
from optest.ops.tracing.graph import Graph, Node, Reading, View
from optest.ops.tracing.pieces import pieces_of
from optest.ops.tracing.primitives import EXACT, MATRICES, STEP, TEMPLATED, Rule, rule_for
from optest.ops.tracing.recurrences import Recurrences
from optest.ops.tracing.schemas import ASSERTING, Operator, Schema, by_name, for_a_trial, schema_of
from optest.ops.tracing.tensors import dtype_of, format_of, is_inexact, whole, widened, with_tensors

WIDE = FORMATS["float64"]
_OUTER = Rule("product", lambda apply, operands, result: (1, result.abs()))
_FIRST = 2**16  # elements
_NARROWEST_FIRST = [
    FORMATS[name] for name in ("float8_e5m2", "float8_e4m3fn", "bfloat16", "float16", "float32", "float64")
]


def no_rule(name: str) -> OptestError:
    return OptestError(f"the reference uses {name}, and optest has no rule for its rounding error")


class Mode(TorchDispatchMode):
    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        """Importing Dynamo takes as long as importing torch. A compiled reference is run eagerly instead."""
        return False


class Product(NamedTuple):
    left: torch.Tensor
    right: torch.Tensor
    scale: float = 1.0

    @property
    def numel(self) -> int:
        return self.left.shape[:-1].numel() * self.right.shape[-1]


@dataclass(slots=True)
class Contents:
    """What is known of the values in a storage."""

    number: int
    holds: Format | None  # as in `Operation`
    kept: Format | None
    is_constant: bool  # it depends on no floating-point input
    place: tuple[Any, ...] = ()  # the dtype, shape, strides and offset that an operation made it with
    is_product: bool = False  # of two tensors, element by element
    product: Product | None = None  # of matrices
    summands: Summands | None = None
    products: int = 0  # the bits of the matrix products that it is computed from


_SCALAR = Contents(-1, None, None, is_constant=True)


class Recorder(Mode):
    """An operator that is called under this mode, or given to `apply`, is evaluated and added to the graph."""

    def __init__(self, arithmetic: Arithmetic) -> None:
        super().__init__()
        self.graph, self.arithmetic = Graph(), arithmetic
        self.format = WIDE  # the dtype in which the reference does the present operator
        self.tf32 = False  # whether that one may use TF32
        self.overload: Operator = None  # the one that a composite is spelling out
        self.entered: set[str] = set()  # operators whose own code was followed, which may do more than it shows
        self.has_steps = self.selects = self.is_dynamic = self.in_backward = False
        self._contents = WeakKeyDictionary[Any, Contents]()
        self._numbers, self._products = itertools.count(), itertools.count()
        self._open: list[Operator] = []
        self._recurrences = Recurrences(self.record)

    @property
    def operator(self) -> str:
        return schema_of(self.overload).name

    def __torch_dispatch__(self, operator: Operator, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return self.apply(operator, args, kwargs or {})

    def apply(self, operator: Operator, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        schema = schema_of(operator)
        args, kwargs = [_wide(each) for each in args], {name: _wide(each) for name, each in kwargs.items()}
        if schema.name.startswith("prims."):
            return self._inside(operator, operator.impl_aten, *args, **kwargs)
        if schema.is_composite:
            return self._inside(
                operator, partial(operator._op_dk, DispatchKey.CompositeImplicitAutograd), *args, **kwargs
            )
        if operator.is_view or schema.name in ("_unsafe_view", "_local_scalar_dense") or _is_about_form(operator):
            return operator(*args, **kwargs)
        named, tensors = by_name(schema, args, kwargs), list(tensors_in([*args, *kwargs.values()]))
        has_floats = any(map(is_inexact, tensors))
        composite = COMPOSITES.get(schema.overload) or COMPOSITES.get(schema.name)
        if composite and has_floats and "out" not in kwargs and not (schema.written and kwargs):
            self.overload = operator
            return self._inside(operator, composite, self, **named)
        if schema.written and "." not in schema.name and not schema.name.startswith("_foreach"):
            return self._in_place(operator, schema, args, kwargs)
        if schema.name in TEMPLATED or (not tensors and "." not in schema.name):
            return self._made(operator, schema, args, kwargs)
        if schema.name == "_to_copy":
            return self._converted(args[0], kwargs)
        if schema.is_dynamic and self._may_change_shape(schema, tensors):
            self.is_dynamic = True
        if rule := rule_for(schema.name, named):
            rule = _OUTER if schema.name == "mul" and rule is not EXACT and self._is_outer(tensors) else rule
            returned = self.record(rule, operator, *args, **kwargs)
            if schema.name in ("add", "sub", "rsub") and tensors and is_inexact(returned):
                first, second = args[1::-1] if schema.name == "rsub" else args[:2]
                self._start(returned, (first, second), (1, named.get("alpha", 1)))
            if self._recurrences.matter and isinstance(returned, torch.Tensor) and returned.dtype == torch.float64:
                self._follow_state(schema.name, rule, operator, args, kwargs, returned)
            return returned
        return self._unlisted(operator, schema, args, kwargs, has_floats)

    def _start(self, total: torch.Tensor, operands: Sequence[Any], factors: Sequence[float]) -> None:
        """A kernel may start the sum of a matrix product from the other operand."""
        sources = (self.contents(each) if isinstance(each, torch.Tensor) else _SCALAR for each in operands)
        for summands, at in started_sums(*sources):
            self.blur("start", total, partial(_magnitude, operands[at], factors[at], total), summands.number)
            found = self.contents(total)
            found.summands = joined(found.summands, summands)

    def note_sum(self, product: torch.Tensor, count: int) -> None:
        note_product(self.contents(product), count, False, next(self._products))

    def _follow_state(self, name: str, rule: Rule, operator: Operator, args: Any, kwargs: Any, result: Any) -> None:
        if rule is _OUTER or (rule is MATRICES and args[0].shape[-1] == 1):
            self._recurrences.begin(result)
        elif rule is not MATRICES and name != "sum":
            self._recurrences.follow(name, operator, args, kwargs, result)
        elif (size := self._recurrences.product(operator, args, kwargs)) is not None:
            count = args[0].shape[-1] if rule is MATRICES else args[0].numel() // max(result.numel(), 1)
            self._change(Operation("unrolled", itemgetter(0), self.format, count=count), result, result, size)

    def _unlisted(self, operator: Operator, schema: Schema, args: Any, kwargs: Any, has_floats: bool) -> Any:
        if "." not in schema.name and not schema.written:
            returned = list(tensors_in(operator(*args, **kwargs)))
            if not any(map(is_inexact, returned)):
                self.selects |= has_floats and schema.name in ("eq", "argmax", "argmin")
                return self.record(STEP if has_floats else EXACT, operator, *args, **kwargs) if returned else None
        if operator not in self._open:
            if decomposition := decomposition_table.get(operator):
                returned = self._inside(operator, decomposition, *args, **kwargs)
                if returned is not NotImplemented:
                    return returned
            if torch.Tag.pointwise not in operator.tags:
                return self._entered(operator, schema, args, kwargs)
        if torch.Tag.pointwise in operator.tags:
            return self.record(Rule("function"), operator, *args, **kwargs)
        raise no_rule(schema.name)

    def _entered(self, operator: Operator, schema: Schema, args: Any, kwargs: Any) -> Any:
        """Follow an operator that is written in others, as a `custom_op` often is."""
        on_gpu = any(each.is_cuda for each in tensors_in(args))
        own = (DispatchKey.CUDA if on_gpu else DispatchKey.CPU,) if "." in schema.name else ()
        key = next(filter(operator.has_kernel_for_dispatch_key, (*own, DispatchKey.CompositeExplicitAutograd)), None)
        if key is None:
            raise no_rule(schema.name)
        self.entered.add(schema.name)
        return self._inside(operator, partial(operator._op_dk, key), *args, **kwargs)

    def _inside(self, operator: Operator, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        self._open.append(operator)
        try:
            with self:
                return function(*args, **kwargs)
        finally:
            self._open.pop()

    def _in_place(self, operator: Operator, schema: Schema, args: Any, kwargs: Any) -> Any:
        if schema.name in ("copy_", "fill_", "zero_"):
            source = args[1] if len(args) > 1 else 0
            is_tensor = isinstance(source, torch.Tensor)
            return self.write(
                args[0], source if is_tensor else self.apply(torch.ops.aten.full_like.default, (args[0], source), {})
            )
        outs = [kwargs.pop(name) for name in schema.written if name in kwargs]
        plain = getattr(torch.ops.aten, schema.name if outs else schema.name.removesuffix("_"), None)
        if plain is None or not (outs or schema.name.endswith("_")):
            raise no_rule(schema.name)
        results = tensors_in(self._inside(operator, plain, *args, **kwargs))
        targets = [self.write(target, each) for target, each in zip(outs or args[:1], results, strict=True)]
        return targets[0] if len(targets) == 1 else targets

    def _made(self, operator: Operator, schema: Schema, args: Any, kwargs: Any) -> torch.Tensor:
        made = operator(*args, **kwargs)
        if not isinstance(made, torch.Tensor):
            return made
        if made.dtype != widened(made.dtype):
            made = operator(*args, **kwargs | {"dtype": widened(made.dtype)})
        if "empty" in schema.name:  # what is never written must not look like a result
            made.fill_(torch.nan if is_inexact(made) else 0)
        self.contents(made)
        return made

    def _converted(self, source: torch.Tensor, options: dict[str, Any]) -> torch.Tensor:
        dtype = options.get("dtype") or source.dtype
        is_step = is_inexact(source) and not (dtype.is_floating_point or dtype.is_complex)
        return self.record(STEP if is_step else EXACT, torch.ops.aten._to_copy.default, source, **options)

    def _may_change_shape(self, schema: Schema, tensors: Sequence[torch.Tensor]) -> bool:
        deciding = [each for each in tensors[1:] if each.dtype == torch.bool] if schema.name == "index" else tensors
        return not all(self.contents(each).is_constant for each in deciding)

    def contents(self, tensor: torch.Tensor) -> Contents:
        """A storage that no operation has made is a constant of the graph."""
        storage = tensor.untyped_storage()
        if (found := self._contents.get(storage)) is None:
            holds = _narrowest(values := whole(tensor))  # `_change` copies it, if need be
            found = self._contents[storage] = Contents(next(self._numbers), holds, holds, is_constant=True)
            self.graph.constants[found.number] = values
        return found

    def add_input(self, tensor: torch.Tensor, fmt: Format) -> torch.Tensor:
        """`tensor` is dense, and its storage is its own."""
        holds = fmt.real if fmt.inexact else None
        found = Contents(next(self._numbers), holds, holds, is_constant=not fmt.inexact)
        self.graph.inputs[found.number] = whole(tensor)
        self._recurrences.note_input(tensor, fmt)
        flat = self.arithmetic.entering(whole(tensor)) if fmt.inexact else whole(tensor)
        own = flat.clone().as_strided(tensor.shape, tensor.stride())
        self._contents[own.untyped_storage()] = found
        return own

    def add_weight(self, values: torch.Tensor) -> torch.Tensor:
        """A part of a constant that stays in its own dtype, so each run widens it anew."""
        operation = Operation("exact", lambda _: values.to(widened(values.dtype), copy=True), self.format)
        wide, holds = operation.apply(()), format_of(values.dtype).real if is_inexact(values) else None
        self._contents[wide.untyped_storage()] = Contents(next(self._numbers), holds, holds, True, _place(wide))
        self.graph.steps.append(Node(operation, (), (self._view(wide),)))
        return wide

    def _view(self, tensor: torch.Tensor) -> View:
        found, place = self.contents(tensor), _place(tensor)
        return View(found.number, *place, tensor.is_conj(), place == found.place)

    def read(self, subject: str, tensor: torch.Tensor) -> None:
        self.graph.steps.append(Reading(subject, self._view(tensor)))

    def record(self, rule: Rule, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        """Evaluate one primitive."""
        if torch._C._len_torch_dispatch_stack() and self._open:  # a composite calls this under the mode
            with _disable_current_modes():
                return self.record(rule, function, *args, **kwargs)
        operands = list(tensors_in([*args, *kwargs.values()]))
        apply = _bound(function, args, kwargs)
        sources = [self.contents(each) for each in operands]
        if _may_assert(function, operands) and not all(each.is_constant for each in sources if not each.holds):
            apply = partial(_tried_on_the_cpu, _name_of(function), apply)  # noise may take an index out of its range
        kind = "dot" if rule.kind == "sum" and sources[0].is_product and len(sources) == 1 else rule.kind
        operation = self._operation(kind, apply, sources)
        operation.terms = rule.terms and partial(rule.terms, apply)
        if kind not in ("step", "ranking") and not any(map(is_inexact, operands)):
            returned = apply(operands)
        else:
            returned = self.arithmetic.evaluate(operation, operands)
        results = list(tensors_in(returned))
        if any(each.dtype != widened(each.dtype) for each in results):  # as a quotient of integers is
            wide = with_tensors(args, lambda each: self._converted(each, {"dtype": torch.float64}))
            return self.record(rule, function, *wide, **kwargs)
        if any(each.untyped_storage() in self._contents for each in results):
            return returned  # it had nothing to do
        is_constant = all(each.is_constant for each in sources)
        if kind in ("step", "ranking"):
            operation.decided = with_tensors(returned, torch.clone)
            self.has_steps |= not is_constant or any(each.holds == WIDE for each in sources)
            self.selects |= not is_constant and results[0].dtype == torch.int64
        elif all(not is_inexact(each) or (is_constant and _is_whole(each)) for each in results):
            operation.kind = "exact"  # integers, also where positions or counts have a floating-point dtype
        if self.in_backward and operation.kind in ("sum", "dot"):
            operation.total = results[0].clone()
        for each in results:
            self._contents[each.untyped_storage()] = self._described(each, operation, sources, is_constant)
        self._note_products(rule, function, args, results[0])
        self.graph.steps.append(Node(operation, tuple(map(self._view, operands)), tuple(map(self._view, results))))
        return returned

    def _operation(self, kind: Kind, apply: Callable[..., Any], sources: Sequence[Contents]) -> Operation:
        holds, kept = (tuple(getattr(each, name) for each in sources) for name in ("holds", "kept"))
        return Operation(kind, apply, self.format, holds, kept, tf32=self.tf32, in_backward=self.in_backward)

    def _described(
        self, result: torch.Tensor, operation: Operation, sources: Sequence[Contents], is_constant: bool
    ) -> Contents:
        holds: Format | None = WIDE
        kept: Format | None = WIDE
        if not is_inexact(result):
            holds = kept = None
        elif operation.kind == "step" or (operation.kind == "exact" and is_constant):
            holds = kept = _narrowest(result)
        elif operation.kind == "exact":
            holds, kept = _widest(operation.holds), _widest(operation.kept)
            holds, kept = (holds, kept) if holds else [_narrowest(result)] * 2
        products = reduce(or_, (each.products for each in sources), 0)
        return Contents(next(self._numbers), holds, kept, is_constant, _place(result), products=products)

    def _note_products(self, rule: Rule, function: Any, args: Any, result: torch.Tensor) -> None:
        found, name = self.contents(result), _name_of(function)
        tensors = list(tensors_in(args))
        alike = [self.contents(each) for each in tensors if each.numel() == result.numel() and each.is_contiguous()]
        if rule is MATRICES:
            self.note_sum(result, tensors[0].shape[-1])
        elif name in ("_to_copy", "clone", "cat", "neg") or (name in ("mul", "div") and len(tensors) == 1):
            found.summands = self.contents(tensors[0]).summands
        if rule is MATRICES and tensors[1].ndim > 1:
            found.product = Product(*tensors)
        elif name == "mul" and len(tensors) == 2 and all(map(self._varies, tensors)):
            found.is_product = True
        elif rule is EXACT and len(tensors) == 1:
            found.is_product = self.contents(tensors[0]).is_product
        product = next((each.product for each in alike if each.product), None)
        if product and name in ("mul", "div") and isinstance(args[1], int | float) and args[1]:
            found.product = product._replace(scale=product.scale * abs(args[1]) ** (1 if name == "mul" else -1))
        elif product and name in ("_to_copy", "clone", "masked_fill", "where", "add"):
            found.product = product

    def _is_outer(self, factors: Sequence[torch.Tensor]) -> bool:
        """A column times a row. A kernel gathers many of those into one matrix product, as a chunked scan does."""
        if len(factors) != 2 or factors[0].ndim != factors[1].ndim or not all(map(self._varies, factors)):
            return False
        lengths = ([n if step else 1 for n, step in zip(each.shape, each.stride(), strict=True)] for each in factors)
        pairs = [*zip(*lengths, strict=True)]
        return any(first == 1 < second for first, second in pairs) and any(
            second == 1 < first for first, second in pairs
        )

    def _varies(self, tensor: torch.Tensor) -> bool:
        return is_inexact(tensor) and not self.contents(tensor).is_constant

    def terms_of(self, tensor: torch.Tensor) -> Callable[[], torch.Tensor] | None:
        """If it is a matrix product, perhaps scaled and masked: the root of the sum of each element's squared terms."""
        product = self.contents(tensor).product
        if not (product and tensor.is_contiguous() and tensor.numel() == product.numel):
            return None
        return lambda: (product.left.square() @ product.right.square()).sqrt().reshape(tensor.shape) * product.scale

    def write(self, target: torch.Tensor, source: torch.Tensor) -> torch.Tensor:
        if source.dtype != target.dtype or source.untyped_storage() is target.untyped_storage():
            source = self._converted(source, {"dtype": target.dtype})
        new, old = self.contents(source), self.contents(target)
        self._change(self._operation("exact", itemgetter(0), [new]), source, target)
        self._recurrences.copy(source, target)
        old.holds, old.kept = _widest((old.holds, new.holds)), _widest((old.kept, new.kept))
        old.is_constant, old.is_product, old.product = old.is_constant and new.is_constant, False, None
        old.summands, old.products = new.summands, old.products | new.products
        return target

    def _change(self, operation: Operation, source: torch.Tensor, target: torch.Tensor, *others: torch.Tensor) -> None:
        operands = [source, *others]
        self.graph.steps.append(Node(operation, tuple(map(self._view, operands)), (self._view(target),), writes=True))
        if (number := self.contents(target).number) in self.graph.constants and number not in self.graph.written:
            with _disable_current_modes():
                self.graph.constants[number] = self.graph.constants[number].clone()
        self.graph.written.add(number)
        if torch._C._len_torch_dispatch_stack() and self._open:
            with _disable_current_modes():
                target.copy_(self.arithmetic.evaluate(operation, operands))
        elif (result := self.arithmetic.evaluate(operation, operands)) is not target:
            target.copy_(result)

    def store(self, tensor: torch.Tensor, fmt: Format | None = None) -> torch.Tensor:
        """Note that these values are held in a dtype, by default that of the present operator."""
        fmt, found = fmt or self.format, self.contents(tensor)
        if found.kept and not fits(found.kept, fmt) and tensor.dtype == torch.float64:
            if fmt.computed_in:
                self._change(Operation("stored", itemgetter(0), fmt), tensor, tensor)
            found.kept = fmt
        return tensor

    def save(self, tensor: torch.Tensor, fmt: Format) -> None:
        """Note that a backward may read these values from a copy in a 16-bit dtype."""
        found = self.contents(tensor)
        if found.holds and not fits(found.holds, fmt) and found.number not in self.graph.inputs:
            self._change(Operation("saved", itemgetter(0), fmt, kept=(found.kept,)), tensor, tensor)

    def blur(self, kind: Kind, tensor: torch.Tensor, size: Callable[[], torch.Tensor], count: int = 0) -> torch.Tensor:
        """Note that another algorithm has an error of this size here."""
        with _disable_current_modes():
            operation = Operation(kind, itemgetter(0), self.format, size=size().nan_to_num(0.0, 0.0, 0.0), count=count)
            self._change(operation, tensor, tensor)
        return tensor


def _wide(argument: Any) -> Any:
    return widened(argument) if isinstance(argument, torch.dtype) else argument


def _magnitude(bias: Any, factor: float, like: torch.Tensor) -> torch.Tensor:
    return (torch.as_tensor(bias, dtype=like.dtype, device=like.device) * factor).abs()


def _may_assert(function: Any, operands: Sequence[torch.Tensor]) -> bool:
    return _name_of(function) in ASSERTING and any(each.is_cuda for each in operands)


def _name_of(function: Any) -> str:
    return getattr(function, "__name__", "").partition(".")[0]


def _tried_on_the_cpu(name: str, apply: Callable[..., Any], operands: Sequence[torch.Tensor]) -> Any:
    apply([for_a_trial(name, each) for each in operands])
    return apply(operands)


def _place(tensor: torch.Tensor) -> tuple[torch.dtype, torch.Size, tuple[int, ...], int]:
    return tensor.dtype, tensor.shape, tensor.stride(), tensor.storage_offset()


def _is_about_form(operator: Operator) -> bool:
    return torch.Tag.inplace_view in operator.tags


def _bound(function: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any]) -> Callable[..., Any]:
    """As a function of its tensors alone. It keeps none of them alive."""
    count = sum(isinstance(each, torch.Tensor) for each in args)
    if all(isinstance(each, torch.Tensor) for each in args[:count]):
        rest = args[count:]
        if next(tensors_in([*rest, *kwargs.values()]), None) is None:
            return lambda operands: function(*operands, *rest, **kwargs)
    blank = torch.empty(0)
    values = with_tensors([*args, *kwargs.values()], lambda _: blank)
    positional, names = len(args), list(kwargs)

    def apply(operands: Sequence[torch.Tensor]) -> Any:
        given = iter(operands)
        filled = with_tensors(values, lambda _: next(given))
        return function(*filled[:positional], **dict(zip(names, filled[positional:], strict=True)))

    return apply


def _is_whole(tensor: torch.Tensor) -> bool:
    return tensor.dtype == torch.float64 and bool((tensor == tensor.clamp(-(2**24), 2**24).round()).all())


def _narrowest(tensor: torch.Tensor) -> Format | None:
    if tensor.dtype != torch.float64:
        return WIDE if tensor.is_complex() else None
    pieces = [tensor]
    if tensor.numel() > _FIRST:  # a weight may have gigabytes, and its first elements rule most formats out
        pieces = [each for (each,) in pieces_of(tensor)]
        pieces.insert(0, pieces[0][:_FIRST])

    def holds(fmt: Format, piece: torch.Tensor) -> bool:
        return torch.equal((finite := piece.nan_to_num(0.0, 0.0, 0.0)).to(dtype_of(fmt)).double(), finite)

    return next(fmt for fmt in _NARROWEST_FIRST if all(holds(fmt, each) for each in pieces))


def _widest(formats: Sequence[Format | None]) -> Format | None:
    """One that holds the numbers of all of them."""
    given = [each for each in formats if each]
    return (
        next((fmt for fmt in (*given, *_NARROWEST_FIRST) if all(fits(each, fmt) for each in given)), None)
        if given
        else None
    )
