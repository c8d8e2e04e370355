"""The part of a script that fails while the fault is there."""

import math
from collections.abc import Iterator

import numpy as np

from optest.checks.outputs import holds_bits
from optest.formats.elements import FORMATS
from optest.ops.expressions import Expression
from optest.ops.leaves import owner
from optest.report.reproducers.calling import Call, block, variable
from optest.report.reproducers.dialects import Unscriptable
from optest.report.reproducers.literals import array_source, number
from optest.report.reproducers.tolerances import lean, pins
from optest.report.reproducers.unpacking import decoded, unpacked

# The kernel itself stops a script that shows one of these.
STOPPING = ("raised", "unsupported", "crashed", "timeout", "malformed", "no_backward")
_STAGES = ("forward", "backward", "double_backward")
_PATIENCE = 4  # times the timeout, as the call in a script may have to compile first
_UNSCRIPTABLE = {
    "distribution": "it takes a statistical test against the spec's `cdf`",
    "sanitizer": "only compute-sanitizer sees it",
    "registration": "`torch.library.opcheck` shows it, on the arguments of any call",
    "unjoined": "it shows only while a CUDA graph is captured",
    "property": "it takes several calls, whose bits are compared",
}


def require_scriptable(kind: str) -> None:
    if kind in _UNSCRIPTABLE:
        raise Unscriptable(_UNSCRIPTABLE[kind])


def checked_call(call: Call) -> Iterator[str]:
    """The call, between what must be noted before it and what must hold after it."""
    failure = call.failure
    finding, statements = failure.finding, list(call.statements(_order(call)))
    name, facts = variable(finding.subject), finding.facts
    if finding.kind == "timeout":
        yield f"faulthandler.dump_traceback_later({_PATIENCE * failure.expectation.job.timeout:g}, exit=True)"
    if call.dialect.wait and (finding.kind in STOPPING or failure.expectation.case.raises):
        statements.append(call.dialect.wait)
    if failure.expectation.case.raises:
        yield block("try:", statements)
        yield block("except Exception:", ["return  # the call is invalid, so an error is right"])
        yield 'raise AssertionError("the call is invalid, but the kernel raised no error")'
        return
    if finding.kind in ("modified", "out_of_bounds"):
        yield from _untouched(call, statements)
        return
    if finding.kind == "unwritten" and "poison_allocations" in call.dialect.functions:
        yield "poison_allocations()"
    if "count" in facts or "line" in facts:
        _require_due_shape(call)
    yield from statements
    match finding.kind:
        case "inaccurate" if facts.get("test") == "rms":
            yield from _rms_error(call)
        case "inaccurate" | "non_finite" | "unwritten" | "zero_sign":
            yield from _elements(call)
        case "bias" | "scale":
            yield from _mean_error(call)
        case "shape":
            got = _invariant(call) if facts["got"] != _own_shape(call) else name
            yield f'assert tuple({got}.shape) == {facts["expected"]}, "{name} has the wrong shape"'
        case "dtype":
            due = call.dialect.dtype.format(dtype=FORMATS[str(facts["expected"])].passed_as)
            yield f'assert {name}.dtype == {due}, f"{name} has dtype {{{name}.dtype}}"'
        case "device":
            yield f'assert is_on({facts["expected"]!r}, {name}), "{name} is on another device"'
        case "aliased":
            yield f'assert not shares_memory({name}, {variable(str(facts["input"]))}), "{name} lies in an input"'
        case "not_in_place":
            target = str(facts["input"])
            yield f"np.testing.assert_array_equal({_read(call, target)}, {_read(call, finding.subject)})"
        case "clobbered":
            yield from _kept(call)
        case "no_gradient":
            yield f'assert {name} is not None, "the backward gave no {name}"'
        case "malformed" if finding.subject:
            yield _invariant(call)
        case "malformed":
            tensors = call.outputs if _order(call) == 0 else [f"grad_{leaf}" for leaf in failure.request.wrt]
            yield from (f"assert isinstance({variable(leaf)}, {call.dialect.tensor_type})" for leaf in tensors)


def _kept(call: Call) -> Iterator[str]:
    finding = call.failure.finding
    was, got = np.array(finding.facts["expected"]), np.array(finding.facts["got"])
    if np.isnan(was) and np.isnan(got):
        raise Unscriptable("only the bits of a NaN have changed")
    yield f"kept = {_values(call, finding.subject)}[{finding.facts['index']}]"
    yield f"np.testing.assert_equal(kept.item(), {number(was.item())})  # which tells the signs of zeros apart"


def _require_due_shape(call: Call) -> None:
    """Values are judged behind a known `shape` finding too, but a script indexes the tensor as it comes."""
    request, outcome, subject = call.failure.request, call.failure.outcome, call.failure.finding.subject
    shapes = {leaf: shape for leaf, (_, shape) in request.expected.items()}
    shapes |= {leaf: buffer.shape for leaf, buffer in request.inputs.items() if buffer}
    for prefix, tensors in (("", outcome.outputs), ("grad_", outcome.gradients), ("grad2_", outcome.second)):
        for leaf, tensor in tensors.items():
            if prefix + leaf == subject and tensor and tensor.data.shape != shapes[leaf]:
                raise Unscriptable(f"{subject} has the wrong shape as well")


def _order(call: Call) -> int:
    """How many derivatives it takes to reach the fault."""
    finding, request = call.failure.finding, call.failure.request
    whole = bool(request.wrt) + bool(request.tangents)
    if finding.kind in ("crashed", "timeout", "modified", "out_of_bounds"):
        return whole
    if "stage" in finding.facts:
        return _STAGES.index(str(finding.facts["stage"]))
    if not finding.subject or finding.subject in request.expected:
        return 0
    return 2 if finding.subject.startswith("grad2_") else 1


def _own_shape(call: Call) -> object:
    """Of the subject itself, where a finding may be about its invariant."""
    finding, outputs = call.failure.finding, call.failure.outcome.outputs
    return outputs[finding.subject].data.shape if finding.subject in outputs else finding.facts["got"]


def _read(call: Call, leaf: str) -> str:
    """The source of a tensor's values in NumPy."""
    request = call.failure.request
    if leaf in request.numbers:
        return f"np.array({variable(leaf)})"
    buffer = request.buffers().get(request.in_place.get(leaf, leaf))
    fmt = buffer and FORMATS[buffer.dtype]
    if call.failure.expectation.job.kernel.sources and fmt and not (fmt.is_native or fmt.bits):
        return f"from_{fmt.name}({variable(leaf)})"  # a C kernel's array holds only the bits
    return f"to_numpy({variable(leaf)})"


def _invariant_of(call: Call) -> Expression | None:
    """What the finding is about, if the output itself is not unique."""
    subject = call.failure.finding.subject
    output = call.failure.expectation.job.op.outputs.get(owner(subject))
    return output.invariant if output else None


def _invariant(call: Call) -> str:
    invariant, expectation = _invariant_of(call), call.failure.expectation
    assert invariant
    arguments = {name: repr(value) for name, value in expectation.scalars.items() if name in invariant.names}
    for name in sorted(invariant.names & {*map(owner, expectation.inputs), *map(owner, call.outputs)}):
        leaves = [leaf for leaf in (*expectation.inputs, *call.outputs) if owner(leaf) == name]
        members = ", ".join(f"widened({_read(call, leaf)})" for leaf in leaves)
        arguments[name] = members if leaves == [name] else f"[{members}]"
    function = f"lambda {', '.join(arguments)}: {call.borrowed.source(invariant, arguments)}"
    return f"np.asarray(({function})({', '.join(arguments.values())}))"


def _output(call: Call, leaf: str) -> str:
    expectation, finding = call.failure.expectation, call.failure.finding
    op, source = expectation.job.op, _values(call, leaf)
    if (packed := op.outputs[owner(leaf)].packed) and op.unpacked and not finding.facts.get("padding"):
        exact = expectation.unpacked.sample
        lengths = exact.outputs[f"{packed.whole}_codes"].shape[-2:]
        block = packed.format.evaluate(expectation.scope)
        return unpacked(source, block, packed.part, exact.outputs[leaf].shape, lengths)
    return source


def _values(call: Call, leaf: str) -> str:
    """Of an output, which may hold the bits of floats in bytes."""
    expectation, tensor = call.failure.expectation, call.failure.outcome.outputs[leaf]
    fmt = expectation.formats[leaf]
    is_raw = fmt.inexact and holds_bits(expectation, leaf, tensor)
    return decoded(_read(call, leaf), fmt) if is_raw else _read(call, leaf)


def _got(call: Call) -> str:
    failure = call.failure
    if _invariant_of(call):
        return _invariant(call)
    subject = failure.finding.subject
    if subject in failure.request.expected:
        return _output(call, subject)
    terms = []
    for each in subject.split("+"):
        prefix, _, leaf = each.partition("_")
        tensor = (failure.outcome.second if prefix == "grad2" else failure.outcome.gradients).get(leaf)
        like = failure.request.inputs.get(leaf) or failure.request.upstream[leaf]
        term = (
            _read(call, each)
            if tensor
            else f"np.zeros({like.shape}) if {variable(each)} is None else {_read(call, each)}"
        )
        terms.append(f"real_parts({term})" if FORMATS[like.dtype].kind == "complex" else term)
    return " + ".join(terms)


def _elements(call: Call) -> Iterator[str]:
    finding = call.failure.finding
    yield f"actual = {_got(call)}"
    if finding.elements is None and finding.facts["line"] == "uniform" and finding.kind == "inaccurate":
        got, expected = (float(str(finding.facts[key])) for key in ("got", "expected"))
        tolerance = abs(got - expected) / min(math.sqrt(finding.excess), 4)
        yield f"expect(actual.sum(), {expected!r}, tolerance={tolerance:.3g})"
        return
    for pin in pins(call.failure):
        element = f"actual[{', '.join(map(str, pin.index)) or '()'}]"
        if finding.kind == "zero_sign":
            sign = "" if np.signbit(pin.expected) else "not "
            yield f'assert {sign}np.signbit({element}), "expected {pin.expected}"'
        elif pin.tolerance == math.inf:
            yield f'assert np.isfinite({element}), f"got {{{element}}}, expected about {pin.expected:.6g}"'
        elif pin.tolerance:
            # As many digits as the tolerance can tell apart.
            digits = 3 + max(0, math.ceil(math.log10(abs(pin.expected) or pin.tolerance) - math.log10(pin.tolerance)))
            short = type(pin.expected)(f"{pin.expected:.{digits}g}")
            yield f"expect({element}, {number(short)}, tolerance={pin.tolerance:.3g})"
        else:
            yield f"expect({element}, {number(pin.expected)})"


def _rms_error(call: Call) -> Iterator[str]:
    finding = call.failure.finding
    assert finding.elements
    yield f"actual = {_got(call)}"
    yield f"expected = np.array({array_source(finding.elements.expected)})"
    yield "# The error that the reference's operations explain, or NaN where an element is left out"
    yield f"predicted = np.array({array_source(np.asarray(finding.facts['unit']))})"
    yield "rms = np.sqrt(np.nanmean(((actual - expected) / predicted) ** 2))"
    yield f'assert rms <= {finding.facts["limit"]:.3g}, f"the RMS error is {{rms:.2g}} times the predicted one"'


def _mean_error(call: Call) -> Iterator[str]:
    found, is_scale = lean(call.failure), call.failure.finding.kind == "scale"
    single = FORMATS["float32"]
    yield f"actual = {_got(call)}"
    expected = np.where(np.isnan(found.unit), np.nan, single.round(found.expected))
    yield "# NaN where an element is left out" + ("" if is_scale else "; the others are correctly rounded")
    yield f"expected = np.array({array_source(expected, single)}, 'float32').astype('float64')"
    unit = "expected"
    if not is_scale:
        fmt = call.failure.expectation.formats.get(call.failure.finding.subject) or FORMATS[call.failure.request.dtype]
        yield f"ulp = np.ldexp(1.0, np.frexp(expected)[1] - {fmt.precision})"
        unit = "ulp" if call.failure.finding.facts["test"] == "direction" else "(np.sign(expected) * ulp)"
    yield f"mean_error = np.mean(((actual - expected) / {unit})[~np.isnan(expected)])"
    words = "the results are off by {mean_error:+.2%}" if is_scale else "the results are off by {mean_error:+.2f} ulp"
    yield f'assert abs(mean_error) <= {found.limit:.3g}, f"{words} on average"'


def _untouched(call: Call, statements: list[str]) -> Iterator[str]:
    finding, name = call.failure.finding, variable(call.failure.finding.subject)
    if not name:
        yield "margins = guard_allocations()"
        yield from statements
        yield 'assert all((each == each.new_tensor(7)).all() for each in margins), "a write outside a new tensor"'
        return
    if finding.kind == "modified":
        yield f"before = to_numpy({name})"
        yield from statements
        yield f'assert to_numpy({name}).tobytes() == before.tobytes(), "the kernel changed its input {name}"'
        return
    if not call.dialect.strided:
        raise Unscriptable("a script cannot see the memory around this framework's arrays")
    buffer = call.failure.request.buffers()[finding.subject]
    inside = f"{buffer.offset} + np.tensordot({list(buffer.strides)}, np.indices({buffer.shape}), 1)"
    yield f"inside = np.asarray({inside}, int).ravel()"
    yield f"before = np.delete(to_numpy({name}_memory), inside)"
    yield from statements
    yield f"after = np.delete(to_numpy({name}_memory), inside)"
    yield f'assert after.tobytes() == before.tobytes(), "the kernel wrote outside {name}"'
