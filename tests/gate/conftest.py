"""A small project on the NumPy backend, driven through the command line's own entry point."""

import json
import signal
import subprocess

import pytest

from optest.cli.main import main

SPEC = {
    "dims": "{N: [300, 7]}",
    "inputs": "{x: {shape: [N], range: [-4, 4]}}",
    "dtypes": "[float32, float16]",
    "reference": "np.exp(x)",
    "tolerance": "strict",
    "kernels": "{numpy: np.exp(x.astype(float)).astype(dtype)}",
}


class Project:
    def __init__(self, numpy_suite, run_optest, capsys):
        self.write, self.run_optest, self.capsys = numpy_suite, run_optest, capsys
        self.folder = self.spec()
        self.lock = self.folder / "precision.lock"

    def spec(self, op="exp", **keys):
        return self.write({f"specs/{op}.yaml": "".join(f"{key}: {value}\n" for key, value in (SPEC | keys).items())})

    def run(self, *flags, to="results.json"):
        finished = self.run_optest("run", "--json", to, *flags)
        assert finished.code in (0, 1), finished.output
        return self.folder / to

    def edit(self, change, name="results.json"):
        document = json.loads((self.folder / name).read_text())
        change(document)
        (self.folder / name).write_text(json.dumps(document))

    def command(self, *arguments):
        code = main(list(map(str, arguments)))
        return code, "".join(self.capsys.readouterr())

    def gate(self, *flags):
        return self.command("gate", "results.json", *flags)

    def commit(self):
        author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for arguments in (["init", "-q"], ["add", "precision.lock"], [*author, "commit", "-qm", "Lock"]):
            subprocess.run(["git", *arguments], cwd=self.folder, check=True)


@pytest.fixture(scope="session")
def first_results():
    """The same for every project, so they are made once."""
    return []


@pytest.fixture
def project(numpy_suite, run_optest, capsys, monkeypatch, tmp_path, first_results):
    """With results, and a lock made from them."""
    for name in ("GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr("optest.ops.specs.settings.backend_names", lambda: ("numpy",))
    monkeypatch.chdir(tmp_path)
    made = Project(numpy_suite, run_optest, capsys)
    if not first_results:
        first_results.append(made.run().read_bytes())
    made.write({"results.json": first_results[0]})
    assert made.gate("--update")[0] == 0
    return made
