import json

import pytest

RIGHT = "return x.relu()"
BROKEN = {
    "crash": ({"forward": "os.abort()"}, "crashed"),
    "hang": ({"forward": "time.sleep(600)"}, "hung"),
    "syntax": ({"forward": "return ("}, "cannot be built: SyntaxError"),
    "exit": ({"forward": RIGHT, "before": "os._exit(3)"}, "exited with 3"),
    "markup": ({"forward": "raise ValueError('\\x1b[2J</script><b>')"}, "</script><b>"),
}


@pytest.fixture(scope="module")
def folder(new_folder, model_file):
    files = {f"runs/relu__{name}.py": model_file(**each) for name, (each, _) in BROKEN.items()}
    files["level1/relu.py"] = model_file(RIGHT, inputs="torch.rand(8)")
    files["runs/relu__zsound.py"] = files["runs/stray.py"] = model_file(RIGHT)
    return new_folder(files)


@pytest.fixture(scope="module")
def run(folder):
    return folder.judge("level1", "runs", "--timeout", 0.4)


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_solution_costs_only_itself(run, name):
    assert (run[name]["verdict"], run["zsound"]["verdict"]) == ("failed", "passed"), run.output
    assert BROKEN[name][1] in run[name]["cause"]


def test_a_solution_of_no_problem_has_a_row_and_no_verdict(run):
    assert (run["stray"]["verdict"], "fits none of the problems" in run["stray"]["cause"]) == ("none", True)


def test_the_report_has_a_row_for_each_solution(folder, run):
    finished = folder.optest("report", "results.json", "--html", "page.html", "--markdown", "page.md")
    assert finished.code == 0, finished.output
    page, tables = ((folder.path / name).read_text() for name in ("page.html", "page.md"))
    rows = json.loads(page.partition('id="index">')[2].partition("</script>")[0])["rows"]
    assert sorted(each["kernel"] for each in rows) == sorted(each["solution"] for each in run.document["solutions"])
    assert "rerun: optest judge level1/relu.py runs/relu__crash.py" in tables
    assert "</script><b>" not in page and "\x1b" not in run.output


def test_resuming_keeps_the_seed_and_judges_only_what_has_changed(folder, run, model_file):
    (folder.path / "again.json").write_text((folder.path / "results.json").read_text())
    folder.write({"runs/relu__syntax.py": model_file(RIGHT)})
    again = folder.judge("level1", "runs", "--timeout", 0.4, "--resume", results="again.json")
    assert "resuming with 5 of 7 verdicts" in again.output
    assert (again["syntax"]["verdict"], again["hang"]) == ("passed", run["hang"])
    assert again.document["environment"]["seed"] == run.document["environment"]["seed"] > 2**20


def test_a_killed_run_leaves_its_verdicts(tmp_path):
    from optest.gate.judge.journal import Journal, read_earlier
    from optest.gate.judge.model import Judgement

    journal = Journal(tmp_path / "results.json", {"seed": "7"}, [])
    journal.add((judgement := Judgement("relu", "mine", "mine.py", verdict="passed"), []))
    journal.close()
    with (tmp_path / "results.json.partial").open("a") as file:
        file.write('[{"problem": "relu", "solu')
    earlier = read_earlier(tmp_path / "results.json")
    assert (earlier.fingerprint, earlier.judged) == ({"seed": "7"}, {("relu", "mine"): (judgement, [])})


def test_shards_divide_the_solutions(folder):
    words = "level1", "runs/relu__exit.py", "runs/relu__zsound.py", "runs/stray.py", "--seed", 3, "--shard"
    run = folder.judge(*words, "2/3", results="shard.json")
    assert (run.code, [each["solution"] for each in run.document["solutions"]]) == (0, ["relu__zsound"]), run.output
    assert run.document["shard"]["index"] == 2


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--shard", "1/2"], "--shard needs --seed"),
        (["--resume"], "--resume needs"),
        (["--compute", "x"], "unknown compute"),
    ],
)
def test_wrong_flags_are_refused(folder, words, message):
    run = folder.optest("judge", "a.py", "b.py", *words)
    assert (run.code, message in run.output) == (2, True), run.output


def test_builds_are_made_ahead_each_in_a_cache_folder_of_its_own(new_folder, model_file):
    builds = """
        # It stands for a call of cpp_extension.
        os.makedirs(home := os.environ["TORCH_EXTENSIONS_DIR"], exist_ok=True)
        with open(f"{{home}}/imports", "a") as file:
            print({}, file=file)
        raise ImportError
    """
    files = {f"{name}.py": model_file(RIGHT, before=builds.format(repr(name))) for name in ("one", "two")}
    folder = new_folder(files | {"relu.py": model_file(RIGHT, inputs="torch.rand(8)")})
    assert folder.judge("relu.py", "one.py", "two.py", "--builds", 2).code == 1
    assert sorted(each.read_text() for each in folder.path.glob(".cache/**/imports")) == ["one\none\n", "two\ntwo\n"]
