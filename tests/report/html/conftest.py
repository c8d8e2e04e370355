"""Results files made to order, `optest report` on them, and its page in Chromium."""

import json
import shutil
import signal

import pytest

from optest.cli.main import main

CHROMIUM_FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]
PASSED = {"op": "relu", "backend": "torch", "device": "cpu", "dtype": "float32", "check": "forward"}
PASSED |= {"status": "passed", "message": "", "ulp": 0.5, "judged": 15}
JOB = {"substitute": False, "file": "specs/relu.yaml", "lines": {"kernel": 1, "dtypes": 1, "tolerance": 1}}
JOB |= {"tolerance": {}, "known_issues": {}}


class Reports:
    def __init__(self, folder, capsys):
        self.folder, self.capsys = folder, capsys

    @staticmethod
    def failed(message="1 of 15 elements over budget", **fields):
        return {"status": "failed", "message": message, "findings": [{"kind": "inaccurate", "subject": "out"}]} | fields

    @staticmethod
    def graded(severity, *findings, **fields):
        """Each finding is a kind and a subject, and perhaps an excess."""
        found = [dict(zip(("kind", "subject", "excess"), each, strict=False)) for each in findings]
        return {"status": "failed", "severity": severity, "findings": found, "message": "it failed"} | fields

    @staticmethod
    def known(excess=3, **fields):
        findings = [{"kind": "inaccurate", "subject": "out", "excess": excess}]
        if fields.get("status") == "unsupported":
            findings = [{"kind": "unsupported", "subject": ""}]
        message = f"{excess}x the budget\nknown issue narrow-sum: The sum is kept in 16 bits."
        return {"status": "known", "message": message, "known_issues": ["narrow-sum"], "findings": findings} | fields

    def write(self, changes, name="results.json", jobs=(), **head):
        """A record for each of `changes`, which say how it differs from one that passed."""

        def row(change):
            return PASSED | {"kernel": change.get("backend", "torch")} | change

        records = [{"id": f"id{at}", "case": f"case{at}"} | row(each) for at, each in enumerate(changes)]
        document = {"version": 1, "environment": {"seed": 0, "backends": {"torch-cpu": {"version": "2.13.0"}}}}
        document |= {"planned": len(records), "jobs": [JOB | row(each) for each in jobs], "results": records}
        (self.folder / name).write_text(json.dumps(document | head))
        return name

    def command(self, *arguments):
        code = main(["report", *arguments])
        return code, "".join(self.capsys.readouterr())

    def made(self, flag, file, names):
        code, output = self.command(*names, flag, file)
        assert code == 0, output
        return self.folder / file

    def markdown(self, *names):
        return self.made("--markdown", "report.md", names).read_text()


@pytest.fixture
def reports(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.chdir(tmp_path)
    return Reports(tmp_path, capsys)


@pytest.fixture(scope="module")
def chromium():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("no Chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)


@pytest.fixture
def open_page(chromium, reports):
    """open_page("results.json") shows the report. No page may log an error or ask for another file."""
    problems, pages = [], []

    def show(*names, width=1400, scheme="light", link=""):
        address = reports.made("--html", "report.html", names).as_uri()
        page = chromium.new_page(viewport={"width": width, "height": 900}, color_scheme=scheme)
        pages.append(page)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda request: request.url.partition("#")[0] == address or problems.append(request.url))
        page.set_default_timeout(10_000)
        page.goto(address + f"#{link}" * bool(link))
        return page

    yield show
    for page in pages:
        page.close()
    assert not problems
