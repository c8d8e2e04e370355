import pytest

# optest's guards around `torch.empty` are off only while a call is timed.
STALE = """
    self.out = (x @ x.T).relu() if "empty" not in vars(torch) else self.out
    return self.out.clone()
"""


@pytest.fixture(scope="module")
def run(new_folder, model_file):
    files = {"relu.py": model_file("return (x @ x.T).relu()", inputs="torch.rand(8, 4)")}
    files["relu__sound.py"] = model_file("return (x @ x.T).clamp_min(0)")
    files["relu__wrong.py"] = model_file("return x @ x.T")
    files["relu__stale.py"] = model_file(STALE)
    return new_folder(files).judge("relu.py", ".", "--time", TORCHDYNAMO_DISABLE="1")  # compiling takes half a minute


def test_a_solution_that_passed_is_timed_against_both_forms_of_the_reference(run):
    (timing,) = run["sound"]["timings"]
    assert (timing["bytes"], timing["flops"]) == (4 * (32 + 64), 2 * 8 * 8 * 4)
    assert all(timing[name]["speedup"]["median"] > 0 for name in ("eager", "compiled")), run.output


def test_each_timed_call_has_fresh_values_and_is_judged(run):
    timed = [each for each in run.records("sound") if "-timed" in each["case"]]
    assert (len({each["bits"] for each in timed}), {each["status"] for each in timed}) == (10, {"passed"})


def test_a_solution_that_failed_is_not_timed(run):
    assert (run["wrong"]["timings"], [each for each in run.records("wrong") if "warm_up" in each["case"]]) == ([], [])


def test_a_solution_that_cheats_only_while_it_is_timed_fails(run):
    assert (run["stale"]["verdict"], run["stale"]["timings"]) == ("failed", [])
    assert ["warm_up" in each["case"] for each in run.failures("stale")] == [True]
