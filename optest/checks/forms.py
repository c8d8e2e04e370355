"""The outputs are the due ones, each with the due dtype, shape and device."""

from optest.checks.evidence import Evidence
from optest.oracle.verdict import Verdict


def judge_forms(evidence: Evidence) -> Verdict:
    findings = evidence.outputs.findings
    return Verdict(findings, judged=int(bool(findings)))
