import json
import math
import re

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from optest.errors import OptestError
from optest.ops import limits
from optest.ops.imports import LIBRARY
from optest.ops.specs.document import read_document

seeded = settings(
    derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(text):
        (tmp_path / "a.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_document(tmp_path / "a.yaml")

    return read


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1e-3", 0.001),
        ("1E3", 1000.0),
        ("-inf", -math.inf),
        (".inf", math.inf),
        ("nan", math.nan),
        (".NaN", math.nan),
        ("None", None),
        ("null", None),
        ("none", "none"),
        ("010", 10),
        ("0x10", 16),
        ("65_536", 65536),
        ("True", True),
        ("(2, 3)", (2, 3)),
        ("(true, -inf, (1,))", (True, -math.inf, (1,))),
        ("[(2, 3), (4, 5), None]", [(2, 3), (4, 5), None]),
        ("[[1, 2]]", [[1, 2]]),
        ("[1,100]", [1, 100]),
        ("'1e-3'", "1e-3"),
        ("!!str 10", "10"),
        ('"on"', "on"),
        ("3x3", "3x3"),
    ],
)
def test_a_value_is_what_its_writer_meant(read, text, value):
    assert repr(read(f"key: {text}").mapping()["key"].value()) == repr(value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1:3", "is not a number"),
        ("1/3", "is not a number"),
        ("0,5", "is not a number"),
        ("\u22121", "is not a number"),
        ("on", "could be a boolean or a word"),
        ("No", "could be a boolean or a word"),
        ("np.pi", "would be text here"),
        ("float('inf')", "would be text here"),
        ("[4,096]", "could be one number or two"),
        ("(1, f(2))", "a tuple of plain values"),
    ],
)
def test_an_ambiguous_value_is_refused(read, text, cause):
    with pytest.raises(OptestError, match=f"^a.yaml:2: .*{cause}"):
        read(f"# comment\nkey: {text}").mapping()["key"].value()


def test_a_call_inside_braces_keeps_its_commas(read):
    keys = read("{make: f(x, g(y, 2), k=3), dtype: int32}").mapping()
    assert {key: node.text() for key, node in keys.items()} == {"make": "f(x, g(y, 2), k=3)", "dtype": "int32"}


@pytest.mark.parametrize("text", ["[a, b]", "a, b", "[a b]", "\n  - a\n  - b"])
def test_ways_to_list_words(read, text):
    assert [word.text() for word in read(f"key: {text}").mapping()["key"].words()] == ["a", "b"]


def test_anchors_and_merges(read):
    keys = read("a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}").mapping()["b"].mapping()
    assert {key: node.value() for key, node in keys.items()} == {"x": 1, "y": 3}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: 2\na: 3", "3: 'a' is given twice, first on line 1"),
        ("a:\n\tb: 1", "2: .*tab"),
        ("a: 1\nb: [1, 2\nc: 3", "2: .*close the bracket"),
        ("a: 1\nb: {c: x[0]}", "2: .*quote an expression"),
        ("a: 1\nb: !contiguous", "2: .*leading !"),
        ("a: 1\nb: >=2.11", "2: .*in quotes"),
        ("a: 1\nb: [*, N]", "2: .*in quotes"),
        ("a: 1\nb: lambda x: x", "2: .*quote a value"),
        ("a: 1\nb:2\nc: 3", "2: .*space after the colon"),
        ("a:\n    b: [1]\n  c: 2", "3: .*indentation"),
        ("a: 1\nb:\xa02\nc: 3", "2: .*no-break space"),
        ("a:\xa01\nb: 2", "1: .*no-break space"),
        ("a:\n\xa0\xa0b: 2", "2: .*no-break space"),
        ("```yaml\na: 1\n```", "1: .*Markdown"),
        ('a: 1\nb: "\\U99999999"', "2: this escape names no character"),
        ("a: 1\n---\nb: 2", "3: .*one YAML document"),
        (b"a: 1\n# caf\xe9\n", "2: this is not UTF-8"),
        ("# \xe9\xe9\xe9\xe9\n\x07\n\n\n\n", "2: .*control character U\\+0007"),
    ],
)
def test_a_broken_file_is_refused_with_its_line_and_cause(read, text, message):
    with pytest.raises(OptestError, match=f"^a.yaml:{message}"):
        read(text)


BOMB = "a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        pytest.param("#" * (limits.FILE_BYTES + 1), "MiB", id="bytes"),
        pytest.param("- " * 100 + "1", "levels", id="nesting"),
        pytest.param("a: &a [*a]", "levels", id="cycle"),
        pytest.param(BOMB, "values", id="aliases"),
    ],
)
def test_limits(read, text, limit):
    with pytest.raises(OptestError, match=rf"^a.yaml:\d+: .*over the limit of .* {limit}"):
        read(text)


def test_parsing_stops_at_the_limit_on_values(read, monkeypatch):
    monkeypatch.setattr(limits, "FILE_VALUES", 10)
    with pytest.raises(OptestError, match="over the limit"):
        read("- 1\n" * 20 + "a syntax error: [")


@seeded
@given(
    st.recursive(
        st.none() | st.booleans() | st.integers(-(2**70), 2**70) | st.floats() | st.text(st.characters(codec="ascii")),
        st.lists,
        max_leaves=8,
    )
)
def test_json_reads_as_json(read, value):
    assert repr(read(f"key: {json.dumps(value)}").mapping()["key"].value()) == repr(value)


@settings(seeded, max_examples=400)
@given(st.lists(st.sampled_from([*"[]{}(),:-?&*!|>#'\"\n\t \xa0a10.e", ": ", "<<", "---", "\n  "])).map("".join))
def test_any_text_is_read_or_refused_with_a_line(read, text):
    try:
        read(text).value()
    except OptestError as error:
        assert re.match(r"a.yaml:\d+: \S", str(error))


def test_the_library_reads_the_same_without_libyaml(monkeypatch):
    paths = [*LIBRARY.glob("specs/**/*.yaml"), *LIBRARY.glob("known_issues/*.yaml")]
    quick = list(map(read_document, paths))
    monkeypatch.setattr(yaml, "__with_libyaml__", False)
    assert [path for path, found in zip(paths, quick, strict=True) if read_document(path) != found] == []
