import json

import pytest

from optest.backends.calls import OUT_OF_MEMORY
from optest.gate.changes import changes
from optest.gate.entries import Entry, Key

A_FEW_ULP_OFF = "{numpy: (np.exp(x.astype(float)) * (1 + 3e-7)).astype(dtype)}"
STRIDED_OFF = "{numpy: (np.exp(x.astype(float)) * (1 + 6e-7 * (not x.flags.contiguous))).astype(dtype)}"
WITH_A_LONG_ROW = "{N: [300, 7, 600]}"  # only a long one is sure to meet every layout with ordinary values
ONLY_CONTIGUOUS = "{numpy: {forward: np.exp(x.astype(float)).astype(dtype), where: contiguous}}"
ISSUE = "issues: {slip: {ops: [exp], findings: [inaccurate], where: N == 7, ceiling: %d, versions: '>=1', cause: x}}"


def test_an_unchanged_kernel_passes_and_leaves_the_lock_as_it_is(project):
    before = project.lock.read_text()
    project.run("--seed", 5)
    assert project.gate()[0] == project.gate("--update")[0] == 0
    assert project.lock.read_text() == before
    assert [each["dtype"] for each in json.loads(before)["entries"]] == ["float16", "float32"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"kernels": A_FEW_ULP_OFF}, "the typical forward error grew"),
        ({"dtypes": "[float32]"}, "exp float16 (numpy, cpu): it is gone"),
        ({"tolerance": "{rtol: 0.1, atol: 1e-6, reason: to pass}"}, "out.accuracy was strict, and is manual"),
        ({"tolerance": "{floor: 9}"}, "got looser: out.floor"),
        ({"accumulates": 1000}, "got looser: accumulates"),
        ({"outputs": "{out: {ignore: x > 0}}"}, "got looser: out.ignore"),
        ({"dims": "{N: [300]}"}, "cases were dropped"),
        ({"dims": "{N: [300, 8, 9]}"}, "spared some calls: N.lengths"),
        ({"inputs": "{x: {shape: [N], range: [-1, 4]}}"}, "spared some calls: x.least was -4"),
        ({"dims": "{N: [300, 7, 9, 33]}", "kernels": ONLY_CONTIGUOUS}, "spared some calls: where was unset"),
        ({"kernels": STRIDED_OFF, "accumulates": 100, "dims": WITH_A_LONG_ROW}, "the strided forward error grew"),
    ],
)
def test_a_loosening_fails_the_gate_and_then_the_base_until_it_has_a_reason(project, keys, message):
    project.commit()
    project.spec(**keys)
    project.run()
    for flags in ([], ["--update", "--base", "HEAD"], ["--base", "HEAD"]):
        code, output = project.gate(*flags)
        assert (code, message in output) == (1, True), output
    assert project.gate()[0] == 0
    code, output = project.gate("--update", "--reason", "it is faster", "--base", "HEAD")
    assert (code, "for review" in output, "(reason: it is faster)" in output) == (0, True, True)


def test_a_field_may_not_be_deleted_from_the_lock(project):
    project.commit()

    def strip(lock):
        del lock["entries"][0]["scope"], lock["entries"][1]["forward"]["strided"]

    project.edit(strip, "precision.lock")
    code, output = project.gate("--base", "HEAD")
    assert (code, "scope is no longer" in output, "strided forward error is no longer" in output) == (1, True, True)


@pytest.mark.parametrize("value", [float("nan"), [float("inf")], [[1]]])
def test_a_damaged_scope_is_named(project, value):
    project.edit(lambda document: document["jobs"][0]["scope"].update(x=value))
    code, output = project.gate("--update")
    assert (code, "results.json" in output, "fault in optest" in output) == (2, True, False), output


def test_an_old_reason_does_not_cover_a_new_loosening(project):
    project.spec(tolerance="{floor: 1}")
    project.run()
    project.gate("--update", "--reason", "it cancels")
    project.commit()
    project.lock.write_text(project.lock.read_text().replace('"out.floor": "1"', '"out.floor": "2"'))
    assert "with no reason" in project.gate("--base", "HEAD")[1]


def test_a_lock_that_is_made_again_still_owes_its_reasons_and_can_be_given_them(project):
    project.commit()
    project.lock.unlink()
    project.spec(dtypes="[float32]", tolerance="{floor: 1}")
    project.run()
    assert project.gate("--update", "--base", "HEAD")[0] == 1
    code, output = project.gate("--update", "--reason", "it cancels", "--base", "HEAD")
    assert (code, "it is gone" in output, "got looser" in output) == (0, True, True), output


def test_marking_an_entry_as_a_substitute_is_a_loosening(project):
    project.commit()
    project.lock.write_text(project.lock.read_text().replace('"status"', '"substitute": true, "status"'))
    code, output = project.gate("--base", "HEAD")
    assert (code, "now marked as given by --kernel" in output) == (1, True), output


@pytest.mark.parametrize(
    ("setting", "old", "new", "worse"),
    [
        ("out.floor", "1", "-5", True),
        ("out.floor", "1", "nan", True),
        ("out.floor", "2", "1.0", False),
        ("grad.floor", "0.0", None, True),
        ("grad.floor", None, "0", False),
        ("out.accuracy", "manual", "native", True),
        ("out.ignore", "1", "0.5", True),
    ],
)
def test_which_tolerance_is_the_looser(setting, old, new, worse):
    entries = (Entry("supported", tolerance={setting: each} if each else {}) for each in (old, new))
    assert [each.worse for each in changes(Key("numpy", "numpy", "cpu", "exp", "float32"), *entries)] == [worse]


def test_a_known_issue_may_not_be_added_or_widened(project):
    for ceiling, how in ((5, "added"), (50, "widened")):
        project.write({"known_issues/numpy-cpu.yaml": ISSUE % ceiling})
        project.run()
        code, output = project.gate()
        assert (code, f"the known issue slip was {how}" in output) == (1, True)
        project.gate("--update")


@pytest.mark.parametrize(("where", "code"), [("N == 7 and contiguous", 0), ("not contiguous", 1)])
def test_a_known_issue_may_not_move_to_other_cases(project, where, code):
    project.write({"known_issues/numpy-cpu.yaml": ISSUE % 5})
    project.run()
    project.gate("--update")
    project.write({"known_issues/numpy-cpu.yaml": ISSUE.replace("N == 7", where) % 5})
    project.run()
    found, output = project.gate()
    assert (found, f"slip was {'widened' if code else 'narrowed'}" in output) == (code, True), output


def test_the_data_of_a_known_issue_may_not_be_widened(project):
    def gate(data):
        issue = ISSUE.replace("ceiling", f"data: {data}, ceiling" if data else "ceiling")
        project.write({"known_issues/numpy-cpu.yaml": issue % 5})
        project.run()
        return project.gate()

    gate("has_zero and largest > 1")
    project.gate("--update")
    for data in ("has_zero", ""):
        code, output = gate(data)
        assert (code, "slip was widened" in output) == (1, True), output
    code, output = gate("has_zero and largest > 1 and has_ties")
    assert (code, "slip was narrowed" in output) == (0, True), output


def test_a_lock_without_the_optional_fields_passes_an_unchanged_kernel(project):
    project.spec(dims=WITH_A_LONG_ROW)
    project.write({"known_issues/numpy-cpu.yaml": ISSUE % 5})
    project.run()
    project.gate("--update", "--reason", "it slips")

    def strip(lock):
        for entry in lock["entries"]:
            del entry["scope"], entry["forward"]["strided"]
            del entry["known_issues"]["slip"]["where"], entry["known_issues"]["slip"]["checks"]

    project.edit(strip, "precision.lock")
    project.commit()
    for flags in ([], ["--update", "--base", "HEAD"]):
        code, output = project.gate(*flags)
        assert (code, "Improvements" in output) == (0, False), output


def test_a_case_that_lacked_memory_leaves_the_run_partial(project):
    project.edit(lambda document: document["results"][0].update(status="skipped", message=OUT_OF_MEMORY))
    code, output = project.gate("--update")
    assert (code, "1 case did not run" in output) == (1, True), output


def test_a_moved_lock_still_owes_its_reasons(project):
    project.commit()
    project.lock.rename("moved.lock")
    project.spec(tolerance="{floor: 1}")
    project.run()
    assert project.gate("--lock", "moved.lock", "--update", "--base", "HEAD")[0] == 1
    assert project.gate("--lock", "moved.lock", "--update", "--reason", "it cancels", "--base", "HEAD")[0] == 0


@pytest.mark.parametrize(("backends", "cause"), [(["numpy"], "it is gone"), (["numpy", "c"], "it was not run")])
def test_a_backends_last_kernel_may_not_go(project, backends, cause):
    project.edit(lambda lock: lock["entries"].append({**lock["entries"][0], "backend": "c"}), "precision.lock")
    project.edit(lambda document: document["claimed"].update(exp=backends))
    found, output = project.gate()
    assert (found, cause in output) == (1, True), output


@pytest.mark.parametrize("kernel", ["numpy", "gpu_only"])
def test_a_cpu_and_a_gpu_are_gated_apart_on_one_lock_only_by_a_run_that_chose_its_device(project, kernel):
    other = {"device": "cuda", "kernel": kernel}
    project.edit(lambda lock: lock["entries"].insert(0, lock["entries"][0] | other), "precision.lock")
    code, output = project.gate()
    assert (code, "--device cuda" in output) == (1, True), output
    project.run("--device", "cpu", to="cpu.json")
    code, output = project.command("gate", "cpu.json")
    assert (code, f"not checked: {kernel} on cuda" in output) == (0, True), output
    assert project.gate("cpu.json")[0] == 1


@pytest.mark.parametrize("other", [{"backend": "c", "op": "other"}, {"device": "cuda", "kernel": "gpu_only"}])
def test_an_entry_that_was_not_run_fails_the_gate_and_outlives_an_update(project, other):
    project.edit(lambda lock: lock["entries"].insert(0, lock["entries"][0] | other), "precision.lock")
    assert project.gate("--update")[0] == 0
    assert [each["status"] for each in json.loads(project.lock.read_text())["entries"]] == ["supported"] * 3
    code, output = project.gate()
    assert (code, "the lock has it, but it was not run" in output) == (1, True), output


def test_an_op_may_not_go_and_a_new_one_is_an_improvement(project):
    project.spec("twin")
    project.run()
    code, output = project.gate("--update")
    assert (code, "twin float32 (numpy, cpu): it is new" in output) == (0, True)
    (project.folder / "specs/twin.yaml").unlink()
    project.run()
    code, output = project.gate()
    assert (code, "twin float32 (numpy, cpu): it is gone" in output) == (1, True)


@pytest.mark.parametrize(
    ("keys", "flags", "message"),
    [
        ({"kernels": "{numpy: x + 1}"}, [], "cases failed"),
        ({"kernels": "{numpy: {forward: np.exp(x), where: N == 7 or dtype == 'float32'}}"}, [], "fewer cases than"),
        ({}, ["--where", "N == 7"], "the run was narrowed"),
        ({}, ["--level", "quick"], "the run was narrowed"),
        ({}, ["--check", "forward"], "the run was narrowed"),
    ],
)
def test_no_update_accepts_a_failed_thin_or_narrowed_run(project, keys, flags, message):
    before = project.lock.read_text()
    project.spec(**keys)
    project.run(*flags)
    for code, output in (project.gate(), project.gate("--update")):
        assert (code, message in output) == (1, True), output
    assert project.lock.read_text() == before


def test_a_repeated_case_does_not_stand_in_for_a_missing_one(project):
    project.edit(lambda document: document["results"].__setitem__(1, document["results"][0]))
    code, output = project.gate("--update")
    assert (code, "The results are partial" in output) == (1, True)


def test_a_ceiling_holds_whatever_the_lock_says(project):
    with open(project.folder / "pyproject.toml", "a") as settings:
        settings.write("ceilings = {fp16 = 1e-4, float32 = 1e-6}\n")
    code, output = project.gate("--update")
    assert (code, output.count("is over the ceiling of 0.0001")) == (1, 1)


def test_an_update_keeps_other_kernels_and_an_unlocked_kernel_does_not_pass(project):
    project.run("exp", "--backend", "numpy", "--kernel", "np.exp(x)", to="other.json")
    assert project.command("gate", "other.json")[0] == 1
    assert project.command("gate", "other.json", "--update")[0] == project.gate("--update")[0] == 0
    assert {each["kernel"] for each in json.loads(project.lock.read_text())["entries"]} == {"numpy", "expression"}
    assert (project.gate()[0], project.gate("other.json")[0]) == (1, 0)


def test_github_gets_annotations_on_the_specs_line_and_a_summary_in_which_text_stays_text(project, monkeypatch):
    project.commit()
    project.spec(tolerance="{floor: 1}")
    project.run()
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary.md")
    _, output = project.gate("--update", "--reason", "a | <b>\n::error::100%", "--base", "HEAD")
    assert "::warning file=specs/exp.yaml,line=5,title=optest::" in output
    assert "100%25" in output
    assert "\n::error" not in output
    assert r"a \| \<b\>" in (project.folder / "summary.md").read_text()


def test_a_damaged_file_is_status_2_with_the_cause_and_is_left_alone(project):
    damages = [
        (lambda text: text[:200], "is damaged"),
        (lambda text: "", "it is empty"),
        (lambda text: text.replace("\n", "\n<<<<<<< HEAD\n", 1), "unresolved merge conflict"),
        (lambda text: text.replace('"version": 1', '"version": 2', 1), "newer than this optest"),
        (lambda text: text.replace('"status": "', '"status": "x', 1), ".status` cannot be"),
        (lambda text: "[1]", "it has no `version`"),
    ]
    for path in (project.lock, project.folder / "results.json"):
        whole = path.read_text()
        for damage, message in damages:
            path.write_text(damage(whole))
            code, output = project.gate("--update")
            assert (code, message in output, path.name in output) == (2, True, True), output
            assert path.read_text() == damage(whole)
        path.write_bytes(whole.replace("\n", "\r\n").encode("utf-8-sig"))
        assert project.gate()[0] == 0
        path.write_text(whole)
    project.commit()
    assert project.gate("--base=--no-such-ref")[0] == 2
