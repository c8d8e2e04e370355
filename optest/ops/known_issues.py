"""What a kernel is known to get wrong."""

from dataclasses import dataclass

from packaging.specifiers import SpecifierSet

from optest.errors import Place
from optest.ops.expressions import Expression
from optest.ops.model import Kernel, Op

# Those that come with a text for `error` to match.
WORDED_FINDINGS = ("raised", "unsupported", "crashed", "timeout", "malformed", "no_backward", "sanitizer")


@dataclass(frozen=True, eq=False)
class KnownIssue:
    """An empty selector admits everything, except for `kernels`."""

    name: str
    place: Place
    ops: tuple[str, ...]
    kernels: tuple[str, ...]
    dtypes: tuple[str, ...]
    checks: tuple[str, ...]
    where: Expression | None
    data: Expression | None  # a condition on the arrays
    findings: tuple[str, ...]
    subjects: tuple[str, ...]
    error: str  # text that the kernel's exception must contain
    ceiling: float  # as a multiple of the budget
    accuracy: str  # `native` if it is of that budget, and not of the kernel's own
    versions: SpecifierSet
    sometimes: bool  # it depends on the hardware, the seed or timing
    cause: str
    repro: str

    def covers(self, op: Op, kernel: Kernel) -> bool:
        """Without `kernels` it is about the framework's own kernel, and not about one that is added beside it."""
        if self.kernels:
            return kernel.name in self.kernels
        names = [each.name for each in op.kernels if each.backend == kernel.backend]
        return kernel.name == kernel.backend or names == [kernel.name]

    @property
    def crashes(self) -> bool:
        return "crashed" in self.findings

    @property
    def can_match_error(self) -> bool:
        return any(kind in WORDED_FINDINGS for kind in self.findings)
