"""The `optest` command."""

import argparse
import importlib
import math
import os
import signal
import sys
import traceback
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

from optest.errors import OptestError, described
from optest.ops.imports import kept_for_good
from optest.ops.specs.discovery import configured_device
from optest.report.destination import claim_early
from optest.report.markup import harmless
from optest.systems import is_linux, require_linux

T = TypeVar("T")
Flag = Callable[..., object]
_REFERENCE_TIMEOUTS = {"run": 1, "lint": 1, "audit": 1, "bench": 10}  # by command, as multiples of a kernel's


def _checked(convert: Callable[[str], T], valid: Callable[[T], bool], what: str) -> Callable[[str], T]:
    def parse(text: str) -> T:
        try:
            if valid(value := convert(text)):
                return value
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"expected {what}, found {text!r}")

    return parse


def _workers(text: str) -> int | None:
    return None if text == "auto" else int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("optest", description="Hold tensor kernels to a float64 reference.")
    parser.add_argument("--version", action="version", version=f"optest {version('optest')}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, handler: str, summary: str, takes_ops: bool = True) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if takes_ops:
            sub.add_argument("ops", nargs="*", metavar="OP", help="names or aliases (default: the whole suite)")
            sub.add_argument("--specs", type=Path, metavar="DIR", help="default: the nearest specs/, or the library")
        sub.set_defaults(handler=handler, parser=sub)
        return sub

    _run_flags(command("run", "run_command:run", "Judge kernels.").add_argument)
    command("list", "suite_commands:list_ops", "Show the ops.").add_argument("--json", action="store_true")
    lint = command("lint", "suite_commands:lint", "Check specs, references and known issues, without running a kernel.")
    lint.add_argument("--coverage", action="store_true", help="also list the pairs and triples that the cases meet")
    _workers_flag(lint.add_argument)
    command("generate", "suite_commands:generate", "Bring generated_tests/ up to date.")
    _gate_flags(command("gate", "gate_commands:gate", "Hold results to precision.lock.", False).add_argument)
    flag = command("diff", "gate_commands:diff", "Show two runs side by side.", False).add_argument
    flag("before", type=Path, metavar="BEFORE.json")
    flag("after", type=Path, metavar="AFTER.json")
    _audit_flags(command("audit", "audit_command:audit", "Prove that specs reject wrong kernels.").add_argument)
    _bench_flags(command("bench", "bench_command:bench", "Time kernels in each dtype.").add_argument)
    _judge_flags(
        command("judge", "judge_command:judge", "Judge solutions of a benchmark's problems.", False).add_argument
    )
    flag = command("new", "new_command:new", "Write a spec and a reference to edit.", False).add_argument
    flag("name", metavar="NAME")
    flag("--specs", type=Path, metavar="DIR", help="default: the nearest specs/, or a new one here")
    _report_flags(command("report", "report_command:report", "Turn results into a page or tables.", False).add_argument)
    _replay_flags(command("replay", "replay_command:replay", "Judge the calls in a file.", False).add_argument)
    flag = command("record", "record_command:record", "List the calls that a torch program makes.", False).add_argument
    flag("-o", "--output", type=Path, required=True, metavar="FILE")
    flag("program", nargs="+", metavar="COMMAND", help="after --, such as: -- python train.py")
    return parser


def _kernel_flags(flag: Flag) -> None:
    flag("--backend", action="append", default=[], metavar="NAME", help="default: a spec's own; may be repeated")
    flag("--device", choices=("cpu", "cuda"), help="default: the GPU, if there is one")
    flag("--kernel", metavar="MODULE:FUNCTION|EXPRESSION", help="use this instead, or name one of the spec's kernels")
    flag("--dtype", action="append", default=[], metavar="NAME", help="may be repeated")
    seconds = _checked(float, lambda value: 0 < value < math.inf, "a number of seconds")
    flag("--timeout", type=seconds, metavar="SECONDS", help="for each case (default: 60)")


def _workers_flag(flag: Flag) -> None:
    workers = _checked(_workers, lambda value: value is None or 0 < value <= 1024, "a number of processes, or auto")
    flag("-n", dest="workers", type=workers, default=1, metavar="N", help="processes to use, or auto")


def _run_flags(flag: Flag) -> None:
    _kernel_flags(flag)
    flag("--check", action="append", default=[], metavar="NAME", help="may be repeated")
    flag("--case", metavar="ID", help="run this case alone")
    flag("--where", metavar="EXPRESSION", help="only cases where this holds, such as 'contiguous and ndim == 2'")
    flag("--seed", type=int, metavar="N")
    flag("--accuracy", choices=("strict", "native"), help="hold the kernels to this, in place of the spec's")
    flag("--keeps", action="append", default=[], metavar="NAME", help="a further promise, such as deterministic")
    flag("--write-spec", type=Path, metavar="FILE", help="write a spec that accepts the limits and accuracy seen")
    flag("--no-known", action="store_true", help="ignore the known issues")
    flag("--json", type=Path, metavar="FILE", help="write the results here")
    flag("--in-process", action="store_true", help="run kernels in this process, for a debugger")
    flag("--sanitize", action="store_true", help="run the cases again under compute-sanitizer; needs a GPU")
    flag("--level", choices=("quick", "full"), help="quick is a part of the cases, for the edit loop (default: full)")
    flag("--exhaustive", action="store_true", help="try every input of a unary op, in dtypes of up to 32 bits")
    flag("--huge", action="store_true", help="try tensors past 2**31 elements, where 32-bit offsets overflow")
    flag("--shard", metavar="I/N", help="run the Ith of N parts, counting from 1")
    flag("--resume", action="store_true", help="keep the results that --json's file has, and run the rest")
    flag("--reproduce", type=Path, metavar="DIR", help="shrink each failure, and write a script that shows it here")
    flag("-x", dest="exit_first", action="store_true", help="stop at the first failure")
    _workers_flag(flag)


def _report_flags(flag: Flag) -> None:
    flag("results", nargs="+", type=Path, metavar="RESULTS.json", help="from `optest run --json`")
    flag("--html", type=Path, metavar="FILE", help="one self-contained page")
    flag("--markdown", type=Path, metavar="FILE", help="tables for API docs and for a pull request")


def _replay_flags(flag: Flag) -> None:
    flag("calls", type=Path, metavar="FILE", help="from `optest record`, or in PaddleAPITest's line format")
    flag("--specs", type=Path, metavar="DIR", help="default: the nearest specs/, or the library")
    _kernel_flags(flag)
    flag("--op", action="append", default=[], metavar="OP", help="only this op's calls; may be repeated")
    whole = _checked(int, lambda value: value > 0, "a line number")
    flag("--line", type=whole, metavar="N", help="only the call on this line")
    flag("--seed", type=int, metavar="N")
    flag("--no-known", action="store_true", help="ignore the known issues")
    flag("--json", type=Path, metavar="FILE", help="write the results here")
    flag("-x", dest="exit_first", action="store_true", help="stop at the first failure")


def _gate_flags(flag: Flag) -> None:
    flag("results", nargs="+", type=Path, metavar="RESULTS.json", help="from `optest run --json`")
    flag("--lock", type=Path, default=Path("precision.lock"), metavar="FILE", help="default: the suite's")
    flag("--update", action="store_true", help="record these results in the lock")
    reason = _checked(str.strip, bool, "some words")
    flag("--reason", type=reason, metavar="TEXT", help="with --update: why the entries that get looser may")
    flag("--base", metavar="GIT_REF", help="also hold the lock to this commit's")


def _audit_flags(flag: Flag) -> None:
    flag("--dtype", action="append", default=[], metavar="NAME", help="may be repeated")
    flag("--seed", type=int, metavar="N")
    _workers_flag(flag)


def _bench_flags(flag: Flag) -> None:
    _kernel_flags(flag)
    flag("--against", metavar="KERNEL", help="another kernel, given as for --kernel, that it must not be slower than")
    elements = _checked(int, lambda value: value > 0, "a number of elements")
    flag(
        "--size", type=elements, metavar="N", help="elements in the largest input (default: enough to fill the device)"
    )
    flag("--set", action="append", default=[], metavar="NAME=VALUE", help="a dim, an attr or an input's layout")
    repeats = _checked(int, lambda value: 10 <= value <= 10_000, "10 to 10000 repeats")
    flag("--backward", action="store_true", help="time the backward pass in place of the forward one")
    flag("--flops", metavar="EXPRESSION", help="of one call, such as '2 * M * N * K', for TFLOP/s")
    flag("--repeats", type=repeats, default=30, metavar="N", help="default: 30")


def _judge_flags(flag: Flag) -> None:
    flag("problem", type=Path, metavar="PROBLEM", help="a KernelBench file, a JSON definition, or a folder of them")
    flag("solutions", nargs="+", type=Path, metavar="SOLUTION", help="a file, or a folder of them")
    flag("--workloads", type=Path, metavar="FILE", help="of a definition (default: those beside it, or its data set's)")
    flag("--device", choices=("cpu", "cuda"), help="default: the GPU, if there is one")
    flag("--seed", type=int, metavar="N", help="default: a fresh one, which is recorded")
    kinds = ("shapes", "layouts", "special_values")
    flag("--require", action="append", default=[], choices=kinds, help="let these cases fail too; may be repeated")
    flag("--compute", metavar="TYPE", help="allow a narrower type inside, such as tf32")
    flag("--time", action="store_true", help="time each solution that passes, against the reference")
    repeats = _checked(int, lambda value: 10 <= value <= 10_000, "10 to 10000 repeats")
    flag("--repeats", type=repeats, default=10, metavar="N", help="with --time (default: 10)")
    seconds = _checked(float, lambda value: 0 < value < math.inf, "a number of seconds")
    flag("--timeout", type=seconds, default=60.0, metavar="SECONDS", help="for each case (default: 60)")
    builds = _checked(int, lambda value: 0 < value <= 1024, "a number of builds")
    flag("--builds", type=builds, default=4, metavar="N", help="extensions to compile at once (default: 4)")
    flag("--json", type=Path, metavar="FILE", help="write the results here")
    flag("--resume", action="store_true", help="keep the verdicts that --json's file has, and judge the rest")
    flag("--shard", metavar="I/N", help="judge the Ith of N parts, counting from 1; needs --seed")


def _share_machine(arguments: argparse.Namespace) -> None:
    """Settle `-n`, and the threads of every process that the command starts. NumPy must not be loaded yet."""
    from optest.run.capacity import auto_workers, thread_variables

    given = vars(arguments)
    if given.get("workers", 1) is None:
        # Only what runs kernels has a device.
        device = given.get("device", "cpu") or configured_device(Path(os.path.abspath(arguments.specs or ".")))
        arguments.workers = auto_workers(device)
    is_alone = given.get("in_process") or given.get("huge")
    os.environ.update(thread_variables(1 if is_alone else given.get("workers", 1), os.environ))


def _reference_limit(command: str, arguments: argparse.Namespace) -> AbstractContextManager[None]:
    """`replay` has an allowance of its own, and a debugger must have none."""
    given = vars(arguments)
    if command not in _REFERENCE_TIMEOUTS or given.get("in_process"):
        return nullcontext()
    from optest.ops.deadlines import time_limit
    from optest.ops.specs.projects import open_project
    from optest.ops.specs.settings import Settings

    settings = Settings()
    with suppress(OptestError):  # the command reports it
        settings = open_project(arguments.specs).settings
    return time_limit((given.get("timeout") or settings.timeout) * _REFERENCE_TIMEOUTS[command])


def main(argv: Sequence[str] | None = None) -> int:
    importing = kept_for_good if argv is None else nullcontext  # a caller's own objects must stay collectable
    argv = list(sys.argv[1:] if argv is None else argv)
    if argv[:1] in (["run"], ["judge"]) and is_linux():
        claim_early(argv, "--json")
    chosen, _ = _parser().parse_known_args(argv)
    # Intermixed parsing would take the recorded program's flags for ours.
    parse = chosen.parser.parse_args if chosen.command == "record" else chosen.parser.parse_intermixed_args
    arguments = parse(argv[argv.index(chosen.command) + 1 :])
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        require_linux()
        if chosen.command != "record":
            _share_machine(arguments)
        module, function = arguments.handler.split(":")
        with importing():
            handler = getattr(importlib.import_module(f"optest.cli.{module}"), function)
        with _reference_limit(chosen.command, arguments):
            return handler(arguments)
    except OptestError as error:
        print(harmless(f"optest: {error}"), file=sys.stderr)
    except KeyboardInterrupt:
        print("optest: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except MemoryError as error:
        print(f"optest: out of memory ({described(error)}); cap the spec's `dims`", file=sys.stderr)
    except Exception:
        traceback.print_exc()
        print("optest: this is a fault in optest, and no verdict on a kernel", file=sys.stderr)
    return 2
