import copy
import json
import random

import pytest

PICTURE = {"subject": "out", "shape": [2], "unit": "budget", "map": [".1"]}
PICTURE["plots"] = [{"against": "|x|", "right": [[1.0, 0.2]], "wrong": [[None, 12.0]]}]


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ([], "say what to write"),
        (["--html", "results.json"], "must not take the place of results"),
        (["--html", "other.json"], "must not take the place of results"),
        (["--html", "a", "--markdown", "./a"], "the same file"),
        (["--html", "a", "--markdown", "nowhere/b"], "there is no folder nowhere"),
        (["absent.json", "--html", "a"], "absent.json: cannot read the results file"),
    ],
)
def test_wrong_arguments_write_nothing(reports, flags, complaint):
    reports.write([{}])
    before = {path: path.read_bytes() for path in reports.folder.iterdir()}
    code, output = reports.command("results.json", *flags)
    assert code == 2 and complaint in output
    assert {path: path.read_bytes() for path in reports.folder.iterdir()} == before


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"ulp": "0.5"}, "`results[1].ulp` cannot be"),
        ({"ulp": float("nan")}, "`results[1].ulp` cannot be NaN"),
        ({"status": "failed", "findings": [{}]}, "`results[1].findings[0].kind` is missing"),
        ({"status": "failed", "picture": PICTURE | {"map": ["<"]}}, "`results[1].picture.map[0]` cannot be"),
        ({"status": "failed", "severity": "mild"}, "`results[1].severity` cannot be"),
        ({"limits": [{"kind": "dtype", "subject": "", "excess": "1"}]}, "`results[1].limits[0].excess` cannot be"),
        ({"properties": {"deterministic": True}}, "`results[1].properties.deterministic` cannot be"),
        ({"status": "known"}, "names no known issue"),
        ({"status": "failed", "known_issues": []}, "is `failed`, and has `known_issues`"),
    ],
)
def test_a_damaged_record_is_named(reports, change, complaint):
    code, output = reports.command(reports.write([{}, change]), "--html", "report.html")
    assert code == 2 and output.startswith("optest: results.json: the results file is damaged") and complaint in output


def test_a_file_with_a_bom_and_crlf_gives_the_same_report(reports):
    path = reports.folder / reports.write([{}, reports.failed()])
    clean = reports.markdown(path.name)
    path.write_text(json.dumps(json.loads(path.read_text()), indent=2), encoding="utf-8-sig", newline="\r\n")
    assert reports.markdown(path.name) == clean


def test_no_change_to_one_value_ends_in_a_traceback(reports):
    def places(value):
        for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
            yield value, key
            yield from places(value[key])

    changes = [{}, reports.failed(picture=PICTURE, line=1, rerun="x"), reports.known(), {"status": "skipped"}]
    changes += [reports.graded("imprecise", ("bias", "out", 2), ("raised", ""), meets_strict=False)]
    changes += [{"limits": [{"kind": "dtype", "subject": "out"}], "properties": {"capturable": "kept"}}]
    jobs = [{"check": "layout", "tolerance": {"out.accuracy": "strict"}}]
    path = reports.folder / reports.write(changes, jobs=jobs, planned=9, rerun_flags=["-x"], other_flags=["--keeps"])
    sound, rng, codes = json.loads(path.read_text()), random.Random(0), set()
    for _ in range(300):
        document = copy.deepcopy(sound)
        holder, key = rng.choice(list(places(document)))
        holder[key] = rng.choice([None, "", "x", -1, 0, 1e308, True, [], [[]], {}])
        if rng.random() < 0.2:
            del holder[key]
        path.write_text(json.dumps(document))
        code, output = reports.command(path.name, "--html", "report.html", "--markdown", "report.md")
        assert "Traceback" not in output, document
        codes.add(code)
    assert codes == {0, 2}
