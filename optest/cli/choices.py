"""From what a user typed to a command, to pytest or to `check`, to the engine's selection."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from optest.errors import OptestError, Place, shortened, unknown
from optest.formats.elements import FORMATS, TF32, format_named
from optest.ops.expressions import Expression
from optest.ops.model import CHECKS, DEVICES, Op
from optest.ops.specs.kernels import backend_names
from optest.ops.specs.settings import Settings, complaint
from optest.ops.specs.suites import Suite
from optest.ops.tolerances import PROMISES, Tolerance
from optest.report.summary import untried_reasons
from optest.run.selection import Selection, Untried

_COMPUTE_TYPES = (TF32.name, *(name for name, fmt in FORMATS.items() if fmt.kind == "float"))


def chosen_specs(suite: Suite, ops: Sequence[str]) -> list[Op]:
    specs = list(dict.fromkeys(map(suite.resolve, ops))) if ops else suite.specs()
    if not specs:
        raise OptestError(f"there are no specs in {shortened(suite.folder)}")
    return specs


def _names(given: object, what: str, choices: Collection[str], spell: Callable[[str], str]) -> tuple[str, ...]:
    members = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    # np.float16 is a class, while torch.float16 prints as its name.
    words = [word.strip() for each in members for word in str(getattr(each, "__name__", each)).split(",")]
    for word in words:
        if spell(word) not in choices:
            raise OptestError(unknown(what, word, choices))
    return tuple(dict.fromkeys(map(spell, words)))


def _dtype_name(word: str) -> str:
    return fmt.name if (fmt := format_named(word)) else word


def selection(
    settings: Settings,
    *,
    backends: Iterable[str] = (),
    device: str | None = None,
    kernel: Callable[..., Any] | str | None = None,
    dtypes: Iterable[object] = (),
    checks: Iterable[str] = (),
    case: str | None = None,
    where: str | None = None,
    seed: int | None = None,
    timeout: float | None = None,
    known: bool = True,
    level: str | None = None,
    accuracy: str | None = None,
    compute: object = None,
    keeps: Iterable[str] = (),
) -> Selection:
    """What was asked for, with the suite's settings for the rest."""
    for key, value in {"seed": seed, "timeout": timeout}.items():
        if value is not None and (cause := complaint(key, value)):
            raise OptestError(cause)
    return Selection(
        backends=_names(backends, "backend", backend_names(), str.lower) or settings.backends,
        device=_names([device], "device", DEVICES, str.lower)[0] if device else settings.device,
        kernel=kernel,
        dtypes=_names(dtypes, "dtype", FORMATS, _dtype_name),
        checks=_names(checks, "check", CHECKS, lambda word: word.lower().replace("-", "_")),
        case=case,
        where=None if where is None else Expression(where, Place("--where"), Path.cwd()),
        seed=settings.seed if seed is None else seed,
        timeout=timeout or settings.timeout,
        known=known,
        level=_names([level or "full"], "level", ("quick", "full"), str.lower)[0],
        accuracy=_names([accuracy], "accuracy", ("strict", "native"), str.lower)[0] if accuracy else None,
        compute=_names([compute], "compute type", _COMPUTE_TYPES, _dtype_name)[0] if compute else None,
        keeps=_names(keeps, "promise", PROMISES, str.lower),
    )


def with_promises(op: Op, keeps: Sequence[str]) -> Op:
    """With these beside any that its spec makes."""
    if not keeps:
        return op
    scoped = [(frozenset[str](), {"keeps": ()}), *op.tolerance.scoped]
    more = ((at, {**each, "keeps": (*each["keeps"], *keeps)} if "keeps" in each else each) for at, each in scoped)
    return replace(op, tolerance=Tolerance(tuple(more)))


def require_dtypes(specs: Sequence[Op], chosen: Selection) -> None:
    declared = list(dict.fromkeys(dtype for op in specs for dtype in op.dtypes))
    for dtype in chosen.dtypes:
        if dtype not in declared:
            owner = f"{specs[0].name} does not declare" if len(specs) == 1 else "none of these ops declares"
            raise OptestError(f"{owner} {dtype}; choose from {', '.join(declared)}")


def as_flags(given: Mapping[str, object]) -> list[str]:
    """The words that give these options again, without those that are None."""
    return [word for name, value in given.items() if value is not None for word in (f"--{name}", str(value))]


def nothing_to_run(untried: Untried) -> OptestError:
    reasons = "; ".join(untried_reasons(untried, ()))
    return OptestError(f"nothing to run: {reasons or 'no case fits these choices'}")
