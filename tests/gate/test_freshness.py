"""The gate and --resume know which code a run judged."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from optest.cli.main import main
from optest.report.sources import is_system

SPEC = "dims: {N: [7]}\ninputs: {x: {shape: [N]}}\ndtypes: [float32]\nreference: %s\nkernels: {%s}\n"
PYTHON = SPEC % ("2 * x", "numpy: kernel.twice(x)")
C = SPEC % ("2 * x", "c: {source: twice.c, forward: 'twice(x, out, x.size)', flags: '%s'}")
LOOP = "void twice(const float* x, float* o, long n) { for (long i = 0; i < n; i++) o[i] = %s * x[i]; }\n"
LAZY = "import importlib\ndef twice(x):\n    return x * importlib.import_module('fac' + 'tor').K\n"
BUILDING = """
import ctypes, subprocess, tempfile
with tempfile.TemporaryDirectory() as folder:
    subprocess.run(["cc", "-shared", "-fPIC", "factor" + ".c", "-o", folder + "/made.so"], check=True)
    factor = ctypes.CDLL(folder + "/made.so").factor
def twice(x):
    return x * factor()
"""
CALLING = "int factor(void);\n" + LOOP % "factor()"
GENERATING = (
    """
with open("factor.c", "w") as file:
    file.write('#include "k.tpp"\\nint factor(void) { return K; }')
"""
    + BUILDING
)
MADE = {
    "kernel.py": "import ctypes, os\nassert not os.system('make -s')\n"
    "def twice(x): return x * ctypes.CDLL('./k.so').factor()",
    "Makefile": "k.so: $(wildcard src/*)\n\techo > made.h\n\tcc -shared -fPIC src/*.c -o $@\n",
    "src/k.c": '#include "k.h"\nint factor(void) { return K; }',
}
PREBUILT = {"specs/twice.yaml": (C % "").replace("twice.c", "twice.so").replace(", flags: ''", "")}
PYTEST = ("-m", "pytest", "-q", "-p", "no:cacheprovider", "-p", "no:hypothesispytest", "--optest-json=results.json")


class Checkout:
    """A suite in `folder`, with other folders beside it."""

    def __init__(self, top, make_suite, run_optest, capsys):
        self.top, self.folder, self.make, self.optest, self.capsys = top, top / "suite", make_suite, run_optest, capsys

    def write(self, files):
        self.make(files, self.folder)

    def shell(self, line):
        subprocess.run(line, shell=True, cwd=self.folder, check=True)

    def run(self, *flags, to="results.json", **env):
        search = os.pathsep.join(map(str, (self.top, self.top / "elsewhere", self.top / "site-packages")))
        return self.optest("run", "--json", to, *flags, cwd=self.folder, env={"PYTHONPATH": search, **env})

    def gate(self, *arguments):
        code = main(["gate", *(arguments or ["results.json"])])
        return code, "".join(self.capsys.readouterr())

    def lock(self):
        run = self.run()
        assert run.code == 0, run.output
        code, output = self.gate("results.json", "--update")
        assert code == 0, output


@pytest.fixture
def checkout(numpy_suite, make_suite, run_optest, capsys, monkeypatch, tmp_path):
    numpy_suite({"suite/pyproject.toml": "[tool.optest]\n", "suite/specs/twice.yaml": PYTHON})
    for name in ("GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.chdir(tmp_path / "suite")
    return Checkout(tmp_path, make_suite, run_optest, capsys)


def release(version):
    return {f"../site-packages/factor-{version}.dist-info/RECORD": "factor/__init__.py,sha256=a,5\n"}


def library(make):
    return f"echo 'int factor(void) {{ return %d; }}' | cc -xc -g -fPIC -c - -o factor.o && {make} && rm factor.o"


STATIC = library("ar rcs ../libfactor.a factor.o")
# The files of each suite, and a shell command that sets its factor.
SUITES = {
    "on the path": ({"kernel.py": LAZY}, "mkdir -p ../elsewhere; echo 'K = %d' > ../elsewhere/factor.py"),
    "installed": ({"kernel.py": LAZY, **release(1)}, "cd ../site-*; mkdir -p factor; echo K=%d > factor/__init__.py"),
    "read as text": (
        {"kernel.py": "def twice(x): return x * eval(open('factor' + '.txt').read())"},
        "echo %d > factor.txt",
    ),
    "of the reference": (
        {"specs/twice.yaml": SPEC % ("reference.twice(x)", "numpy: x + x"), "reference.py": LAZY},
        "echo 'K = %d' > factor.py",
    ),
    "header": (
        {"specs/twice.yaml": C % "-I..", "twice.c": '#define NAME "factor"\n#include NAME\n' + LOOP % "K"},
        "echo '#define K %d' > ../factor",
    ),
    "static": ({"specs/twice.yaml": C % "-L.. -lfactor", "twice.c": "int factor(void);\n" + LOOP % "factor()"}, STATIC),
    "shared": (
        {"specs/twice.yaml": C % "-L.. -lfactor -Wl,-rpath,..", "twice.c": "int factor(void);\n" + LOOP % "factor()"},
        library("cc -shared factor.o -o ../libfactor.so"),
    ),
    "optional": (
        {"kernel.py": "try:\n    from fast import K\nexcept ImportError:\n    K = 2\ndef twice(x): return x * K"},
        "mkdir -p ../elsewhere; K=%d; [ $K = 2 ] || echo K=$K > ../elsewhere/fast.py",
    ),
    "shadowed": (
        {"kernel.py": LAZY, "factor.py": "K = 2"},
        "K=%d; [ $K = 2 ] || { mkdir factor; echo K=$K > factor/__init__.py; }",
    ),
    "soname": (
        {**PREBUILT, "main.c": CALLING},
        'K=%d; echo "int factor(void) { return $K; }" | cc -xc -shared -fPIC -Wl,-soname,libf.so.1 - -o libf.so.1.$K; '
        "ln -sf libf.so.1.$K libf.so.1; [ $K = 3 ] || cc -shared -fPIC main.c libf.so.1 -Wl,-rpath,$PWD -o twice.so",
    ),
    "make": (MADE, "echo '#define K %d' > src/k.h"),
    "new to make": (
        {**MADE, "src/k.h": "#define K 2\n__attribute__((weak))"},
        'K=%d; [ $K = 2 ] || echo "int factor(void) { return $K; }" > src/new.c',
    ),
    "header of a generated source": ({"kernel.py": GENERATING}, "echo '#define K %d' > k.tpp"),
    "built by the kernel": (
        {"kernel.py": BUILDING, "factor.c": '#include "k.tpp"\nint factor(void) { return K; }\n'},
        "echo '#define K %d' > k.tpp",
    ),
}


@pytest.mark.parametrize("suite", SUITES)
def test_any_code_that_changes_makes_results_stale_and_is_run_again(checkout, suite):
    files, setting = SUITES[suite]
    checkout.write(files)
    checkout.shell(setting % 2)
    checkout.lock()
    checkout.write({"notes.py": "", "README.md": ""})
    assert checkout.gate()[0] == 0
    assert "resuming results.json" in checkout.run("--resume").output
    checkout.shell(setting % 3)
    code, output = checkout.gate()
    assert (code, "is stale: since it was made" in output) == (1, True), output
    resumed = checkout.run("--resume")
    assert (resumed.code, "every case is run again" in resumed.output) == (1, True), resumed.output


@pytest.mark.parametrize(
    "files",
    [
        {"specs/new.yaml": C % ""},
        {"specs/twice.yaml": C % "-O1"},
        {"known_issues/c.yaml": "issues: {}"},
        {"pyproject.toml": "[tool.optest]\nseed = 3"},
        {"factor.h": "#define K 3"},
    ],
    ids=lambda files: next(iter(files)),
)
def test_so_does_a_new_spec_setting_or_header_that_shadows_one(checkout, files):
    source = "#include <stddef.h>\n" + '#include "factor.h"\n' + LOOP % "K"
    checkout.write({"specs/twice.yaml": C % "-Iinclude", "twice.c": source, "include/factor.h": "#define K 2"})
    checkout.lock()
    checkout.write(files)
    before = (checkout.folder / "precision.lock").read_text()
    code, output = checkout.gate("results.json", "--update")
    assert (code, "is stale" in output, (checkout.folder / "precision.lock").read_text()) == (1, True, before), output


def test_an_edit_during_the_run_is_seen(checkout):
    editing = LAZY.replace(
        "    return", "    os.system('grep -q K=2 factor.py && sed -i s/=/\\ =/ factor.py')\n    return"
    )
    checkout.write({"kernel.py": "import os\n__import__('fac' + 'tor')\n" + editing, "factor.py": "K=2"})
    assert checkout.run().code == 0
    code, output = checkout.gate("results.json", "--update")
    assert (code, "factor.py changed" in output) == (1, True), output


@pytest.mark.parametrize("door", ["optest", "pytest"])
@pytest.mark.parametrize("way", ["flag", "killed"])
def test_a_later_run_that_broke_outdates_the_results_and_loses_none(checkout, run_python, monkeypatch, door, way):
    reference = "import os\ndef twice(x):\n    'DIE' in os.environ and os.kill(os.getpid(), 9)\n    return 2 * x"
    checkout.write({"specs/twice.yaml": SPEC % ("reference.twice(x)", "numpy: x + x"), "reference.py": reference})
    checkout.lock()
    before = (checkout.folder / "results.json").read_text()
    with monkeypatch.context() as patch:
        patch.setenv("PYTHONPATH", str(checkout.top))
        patch.setenv("DIE", "")
        if door == "optest":
            broken = checkout.run(*["--shard=0"] * (way == "flag"))
        else:
            broken = run_python(*PYTEST, *["--optest-shard=0"] * (way == "flag"), cwd=checkout.folder)
    assert broken.code == (2 if way == "flag" else -signal.SIGKILL), broken.output
    code, output = checkout.gate()
    assert (code, "a later run was to replace it" in output) == (1, True), output
    assert (checkout.folder / "results.json").read_text() == before
    assert main(["diff", "results.json", "results.json"]) == checkout.run("--resume").code == checkout.gate()[0] == 0


def test_the_journal_of_a_killed_run_says_what_it_judged(checkout):
    reference = "import os\ncalls = 0\ndef twice(x):\n    global calls\n    calls += 1\n"
    reference += "    calls > 40 and 'DIE' in os.environ and os.kill(os.getpid(), 9)\n    return 2 * x"
    spec = (SPEC % ("reference.twice(x)", "numpy: kernel.twice(x)")).replace("[7]", "{max: 99}")
    checkout.write({"specs/twice.yaml": spec, "reference.py": reference, "kernel.py": LAZY, "factor.py": "K = 2"})
    assert checkout.run(DIE="").code == -signal.SIGKILL
    assert '"passed"' in (checkout.folder / "results.json.partial").read_text()
    checkout.write({"factor.py": "K = 2.0"})
    assert "factor.py has changed" in checkout.run("--resume").output


def test_results_are_gated_in_another_checkout_on_another_machine(checkout, monkeypatch):
    files, setting = SUITES["static"]
    checkout.write(files)
    checkout.shell(setting % 2)
    checkout.lock()
    copy = shutil.copytree(checkout.folder, checkout.top / "another" / "checkout")
    monkeypatch.chdir(copy)
    assert checkout.gate()[0] == 0
    monkeypatch.setattr("optest.report.staleness.this_machine", lambda: "another")
    checkout.shell(setting % 3)
    code, output = checkout.gate()
    assert (code, "not compared: ../libfactor.a" in output) == (0, True), output
    for edit in (lambda path: path.write_text("edited"), os.unlink):
        edit(copy / "twice.c")
        code, output = checkout.gate()
        assert (code, "twice.c changed" in output) == (1, True), output


def test_a_library_that_is_built_again_from_the_same_code_is_no_change(checkout):
    checkout.write(PREBUILT)
    checkout.write({"a/twice.c": LOOP % 2, "b/twice.c": "\n" + LOOP % 2})
    checkout.shell("cc -shared -fPIC -g a/twice.c -o twice.so")
    checkout.lock()
    checkout.shell("cc -shared -fPIC -g b/twice.c -o twice.so")
    assert checkout.gate()[0] == 0


def test_a_library_of_the_suite_counts_on_any_machine_but_need_not_be_there(checkout, monkeypatch):
    checkout.write({**PREBUILT, "two.c": LOOP % 2, "three.c": LOOP % 3, ".gitignore": "*.so"})
    checkout.shell("git init -q && cc -shared -fPIC two.c -o twice.so")
    checkout.lock()
    checkout.shell("rm twice.so")
    code, output = checkout.gate()
    assert (code, "not compared: twice.so" in output) == (0, True), output
    assert "every case is run again" in checkout.run("--resume", to=shutil.copy("results.json", "copy.json")).output
    monkeypatch.setattr("optest.report.staleness.this_machine", lambda: "another")
    assert checkout.gate()[0] == 0
    checkout.shell("cc -shared -fPIC three.c -o twice.so")
    assert "twice.so changed" in checkout.gate()[1]
    monkeypatch.chdir(shutil.copytree(checkout.folder, checkout.top / "another"))
    assert "twice.so changed" in checkout.gate()[1]


def test_a_source_that_the_run_generates_is_its_output(checkout):
    checkout.write({"kernel.py": GENERATING + "# factor.c", "k.tpp": "#define K 2", "factor.c": "an older one"})
    for index in (1, 2):
        assert checkout.run(f"--shard={index}/2", to=f"{index}.json").code == 0
    checkout.write({"factor.c": "another"})
    code, output = checkout.gate("1.json", "2.json", "--update")
    assert code == 0, output


def test_what_make_generates_need_not_be_in_the_gates_checkout(checkout, monkeypatch):
    checkout.write({**MADE, "src/k.h": "#define K 2"})
    checkout.shell("git init -q && git add .")
    checkout.lock()
    checkout.shell("rm made.h k.so")
    monkeypatch.setattr("optest.report.staleness.this_machine", lambda: "another")
    assert checkout.gate()[0] == 0


def test_a_module_that_the_kernel_misses_and_then_makes_is_not_new(checkout):
    making = "try:\n    import factor\nexcept ImportError:\n    import importlib, os\n"
    making += "    os.system('echo K = 2 > factor.py')\n    importlib.invalidate_caches()\n    import factor\n"
    checkout.write({"kernel.py": making + LAZY})
    checkout.lock()


def test_a_suite_is_never_part_of_the_system():
    home = Path(sys.prefix, "share", "suite")
    assert is_system(home / "k.c") and not is_system(home / "k.c", [home])
    assert not is_system(Path("/share/suite/k.c"))
    assert is_system(Path(sys.prefix, "lib", "libz.so"), [Path(sys.prefix).parent])


def test_shards_that_loaded_different_modules_are_not_one_run(checkout):
    checkout.write({"kernel.py": LAZY, "../one/factor.py": "K = 2", "../two/factor.py": "K = 2.0"})
    for index, folder in enumerate(("one", "two"), 1):
        path = f"{checkout.top}{os.pathsep}{checkout.top / folder}"
        assert checkout.run(f"--shard={index}/2", to=f"{index}.json", PYTHONPATH=path).code == 0
    code, output = checkout.gate("1.json", "2.json", "--update")
    assert (code, "shards of different runs: factor.py differs" in output) == (1, True), output


def test_results_of_another_optest_are_stale(checkout):
    checkout.write({"kernel.py": "def twice(x): return x + x"})
    checkout.lock()
    path = checkout.folder / "results.json"
    document = json.loads(path.read_text())
    document["fingerprint"]["optest"] += "0"
    path.write_text(json.dumps(document))
    code, output = checkout.gate()
    assert (code, "optest or its library" in output) == (1, True), output


@pytest.mark.skipif(not shutil.which("ninja", path=f"{os.environ['PATH']}:{sys.prefix}/bin"), reason="needs ninja")
def test_what_ninja_built_a_loaded_library_from_is_part_of_the_run(checkout):
    rules = "rule cc\n command = cc -shared -fPIC -MD -MF k.d $in -o $out\n depfile = k.d\n deps = gcc\n"
    kernel = "import ctypes\ndef twice(x): return x * ctypes.CDLL('../cache/k' + '.so').factor()"
    checkout.write({"../cache/build.ninja": rules + "build k.so: cc ../suite/k.c\n", "kernel.py": kernel})
    checkout.write({"k.c": '#include "k.h"\nint factor(void) { return K; }', "k.h": "#define K 2"})
    checkout.shell(f"PATH=$PATH:{sys.prefix}/bin ninja -C ../cache")
    checkout.lock()
    checkout.write({"k.h": "#define K 3"})
    assert "k.h changed" in checkout.gate()[1]
