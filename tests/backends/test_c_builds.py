import ctypes
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from optest.backends.c.builds import build
from optest.errors import OptestError

SOURCE = '#include "number.h"\nint number(void) { return NUMBER; }\n'


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def number(folder, *flags):
    return ctypes.CDLL(str(build([folder / "a.c"], flags, folder, None))).number()


def test_whatever_changes_the_code_is_built_again(make_suite, tmp_path):
    folder = make_suite({"a.c": SOURCE, "my include/number.h": "#define NUMBER 1\n"}, tmp_path / "a $(b); c #d")
    assert number(folder, "-Imy include") == 1
    make_suite({"my include/number.h": "#define NUMBER 2\n"}, folder)
    assert number(folder, "-Imy include") == 2
    make_suite({"number.h": "#define NUMBER (3 + MORE)\n"}, folder)
    assert number(folder, "-Imy include", "-DMORE=0") == 3
    assert number(folder, "-Imy include", "-DMORE=1") == 4
    make_suite({"a.c": SOURCE.replace("return", "return 1 +")}, folder)
    assert number(folder, "-Imy include", "-DMORE=1") == 5


def test_workers_at_once_share_one_build_for_each_compiler(make_suite, monkeypatch):
    wrapper = f'#!/bin/sh\necho "$@" >> calls\nexec {shutil.which("cc")} "$@"\n'
    folder = make_suite({"a.c": SOURCE, "number.h": "#define NUMBER 1\n", "logging-cc": wrapper})
    usual = build([folder / "a.c"], [], folder, None)
    (folder / "logging-cc").chmod(0o755)
    monkeypatch.setenv("CC", str(folder / "logging-cc"))
    with ThreadPoolExecutor(4) as pool:
        libraries = set(pool.map(lambda _: build([folder / "a.c"], [], folder, None), range(6)))
    assert len(libraries) == 1 and usual not in libraries
    assert (folder / "calls").read_text().count("-shared") == 1


def test_c_stays_c_beside_cpp(make_suite):
    cpp = 'extern "C" int inner();\nextern "C" int number() { return *new int(inner()); }\n'
    folder = make_suite({"a.c": "int inner(void) { int new = 7; return new; }\n", "b.cpp": cpp})
    assert ctypes.CDLL(str(build([folder / "a.c", folder / "b.cpp"], [], folder, None))).number() == 7


@pytest.mark.parametrize(
    ("variable", "value", "words"),
    [
        ("PATH", "empty", "no C compiler is installed"),
        ("CC", "absent-cc", "CC names absent-cc, which is not installed"),
        ("XDG_CACHE_HOME", "a.c", "XDG_CACHE_HOME can name another folder"),
    ],
)
def test_a_broken_environment_is_one_line(make_suite, monkeypatch, variable, value, words):
    folder = make_suite({"a.c": "int number(void) { return 1; }\n"})
    monkeypatch.chdir(folder)
    monkeypatch.delenv("CC", raising=False)
    monkeypatch.setenv(variable, value)
    with pytest.raises(OptestError, match=words) as caught:
        number(folder)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("make", "flags"),
    [
        ("ar rcs lib/libinner.a inner.o", ["-Llib", "-linner"]),
        ("ar rcs lib/inner.lib inner.o", ["-Wl,-L,lib,-l:inner.lib"]),
        ("test -e lib/libinner.a || ar rcsT lib/libinner.a inner.o", ["-L", "lib", "-l", "inner"]),
        ("ar rcs lib/libinner.a inner.o; echo -Llib -linner > options", ["@options"]),
    ],
    ids=["-l", "-Wl", "thin", "response file"],
)
def test_a_library_that_the_linker_finds_is_part_of_the_build(make_suite, make, flags):
    folder = make_suite({"a.c": "int inner(void);\nint number(void) { return inner(); }\n", "lib/.keep": ""})
    for value in (1, 2):
        make_suite({"inner.c": f"int inner(void) {{ return {value}; }}\n"})
        subprocess.run(f"cc -fPIC -c inner.c; {make}", shell=True, cwd=folder, check=True)
        assert number(folder, *flags) == value
