"""Reading what compute-sanitizer wrote."""

import re
from dataclasses import dataclass

_PREFIX = "========="
# Said of any run, or of any process that died, whose death is reported anyway.
_CHATTER = re.compile(
    r"COMPUTE-SANITIZER|\w+ SUMMARY|Target application returned|Error: process didn't terminate"
    r"|Warning: Maximum number|.*clearing it before target process launch",
    re.IGNORECASE,
)
_RACE = re.compile(r"Race reported|hazard detected|Deadlock detected")
_ABOUT_THE_TOOL = re.compile(
    r"(error|fatal|warning|warn|info):|Internal Sanitizer|Tracking kernels|.*not supported", re.IGNORECASE
)
_COUNT = re.compile(rf"^{_PREFIX} (?:ERROR|RACECHECK) SUMMARY: (\d+)", re.MULTILINE)


@dataclass(frozen=True)
class Log:
    reports: tuple[str, ...]  # on a kernel
    complaints: tuple[str, ...]  # the tool could not do its work
    count: int | None  # of errors, by the summary that ends a finished log


def read_log(text: str) -> Log:
    paragraphs: list[str] = []
    for line in text.splitlines():
        if line.startswith(_PREFIX) and (words := line.removeprefix(_PREFIX)).strip():
            if words.startswith("   ") and paragraphs:
                paragraphs[-1] += f"\n  {words.strip()}"
            else:
                paragraphs.append(words.strip())
    reports, complaints = [], []
    for paragraph in paragraphs:
        head = paragraph.partition("\n")[0]
        if _CHATTER.match(head):
            continue
        if _RACE.search(head) or not _ABOUT_THE_TOOL.match(head):
            reports.append(paragraph)
        elif not head.lower().startswith(("warn", "info")) or "incorrect" in head:
            complaints.append(paragraph)
    summary = _COUNT.search(text)
    return Log(tuple(reports), tuple(complaints), int(summary[1]) if summary else None)
