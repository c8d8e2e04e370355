"""What `optest judge` is asked for, and what it says of each solution."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from optest.report.records import Record

KINDS = {
    "shapes": "other shapes",
    "layouts": "other layouts",
    "special_values": "NaN, infinite and other special values",
}


@dataclass(frozen=True)
class Options:
    device: str
    seed: int
    timeout: float = 60.0
    required: tuple[str, ...] = ()  # of KINDS
    compute: str | None = None
    repeats: int = 0  # of a timed call; 0 for no timing
    workloads: Path | None = None

    @property
    def flags(self) -> list[str]:
        """Those that give the same verdicts again."""
        given = {"device": self.device, "seed": self.seed, "timeout": f"{self.timeout:g}", "compute": self.compute}
        given |= {"workloads": self.workloads, "repeats": self.repeats or None}
        pairs = [*given.items(), *(("require", each) for each in sorted(self.required))]
        words = [word for name, value in pairs if value is not None for word in (f"--{name}", str(value))]
        return words + ["--time"] * bool(self.repeats)


@dataclass
class Judgement:
    """Plain data, as the results file has it under `solutions`. Its records go under `results`."""

    problem: str
    solution: str
    path: str
    digest: str = ""  # of the problem and the solution
    verdict: Literal["passed", "failed", "none"] = "none"
    cause: str = ""  # of any other verdict than `passed`
    seconds: float = 0.0  # that judging it took
    benchmark: str = ""
    benchmark_accepts: bool | None = None
    torch_share: float | None = None  # of the reference's work, in the last workload that was tried
    constant_output: bool = False  # the problem cannot tell kernels apart
    notes: list[str] = field(default_factory=list)
    beyond: dict[str, dict[str, int]] = field(default_factory=dict)  # by kind: the cases passed, wrong and refused
    timings: list[dict[str, Any]] = field(default_factory=list)  # one for each workload


Judged = tuple[Judgement, list[Record]]
