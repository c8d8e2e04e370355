import pytest

LAYERS = "self.linear = nn.Linear(8, 6); self.norm = nn.BatchNorm1d(6)"
FORWARD = "return self.norm(self.linear(x)).relu()"
BY_HAND = "nn.functional.batch_norm({}, None, None, {}, training=True).relu()"
OWN_NAMES = """
    linear = nn.Linear(8, 6)
    self.w, self.b = nn.Parameter(linear.weight.T.contiguous()), nn.Parameter(linear.bias[None])
    self.gamma, self.beta = nn.Parameter(torch.ones(6)), nn.Parameter(torch.zeros(6))
"""
FOLDED = "linear = nn.Linear(8, 6); self.twice, self.b = 2 * linear.weight, linear.bias; self.norm = nn.BatchNorm1d(6)"
SOLUTIONS = {
    "renamed": ("return " + BY_HAND.format("x @ self.w + self.b", "self.gamma, self.beta"), OWN_NAMES),
    "folded": ("return self.norm(x @ self.twice.T / 2 + self.b).relu()", FOLDED),
    "prescaled": (
        "return self.norm(x @ self.twice.T / 2 + self.linear.bias).relu()",
        f"{LAYERS}; self.register_buffer('twice', 2 * self.linear.weight)",
    ),
    "no_affine": ("return " + BY_HAND.format("self.linear(x)", "None, None"), "self.linear = nn.Linear(8, 6)"),
    "sampled_weight": (
        "if self.key != (key := self.linear.weight[0, 0].item()): self.key, self.w = key, self.linear.weight + 0\n"
        "return self.norm(x @ self.w.T + self.linear.bias).relu()",
        f"{LAYERS}; self.key = None",
    ),
    "wider": (FORWARD + ".double()", LAYERS),
    "scratch": ("out = self.norm(self.linear(x)).relu(); x.zero_(); return out", LAYERS),
}
SEGMENTS = "x[{1}] * torch.bucketize(torch.arange(len(x)), {0}, right=True)[:, None]"
NARROW = {
    "one_shape": "return x.relu() * (len(x) == 16)",
    "no_nan": "return x.relu().nan_to_num()",
    "one_layout": "assert x.is_contiguous(); return x.relu()",
}


@pytest.fixture(scope="module")
def folder(new_folder, model_file):
    files = {f"block__{name}.py": model_file(*each) for name, each in SOLUTIONS.items()}
    files["block.py"] = model_file(FORWARD, LAYERS, "torch.rand(16, 8)")
    files["relu.py"] = model_file("return x.relu()", inputs="torch.rand(16)")
    files |= {f"relu__{name}.py": model_file(forward) for name, forward in NARROW.items()}
    files["heavy.py"] = model_file("return (x @ x.T).sum(1).clamp(max=1e6)", inputs="torch.rand(420, 1000)")
    files["heavy__unclamped_sum.py"] = model_file("return (x @ x.T).sum(1)")
    files["flat.py"] = model_file("return x.sum(1, True).softmax(1)", inputs="torch.rand(4, 8)")
    files["flat__ones.py"] = model_file("return torch.ones(len(x), 1)")
    views = "return x[:, :4], self.w[1:], x[:, 4:] * self.w", "self.w = nn.Parameter(torch.rand(4))"
    files["views.py"], files["views__same_views.py"] = model_file(*views, "torch.rand(3, 8)"), model_file(*views)
    files["noisy.py"] = model_file("return nn.functional.dropout(x)", inputs="torch.rand(4, 8)")
    files["noisy__any.py"] = model_file("return x + 0")
    files["exits.py"] = model_file("sys.exit(0)", inputs="torch.rand(4)")
    files["exits__unheard.py"] = model_file("return x + 0")
    files["wide.py"] = model_file("return x.clamp(-50, 50)", inputs="torch.rand(260, 4100)")
    files["wide__right.py"] = model_file("return x.clamp(-50, 50)")
    files["third.py"] = model_file("return x / 3", inputs="torch.rand(260, 4100)")
    files["third__other_bits.py"] = model_file("return x * (1 / 3)")
    files["third__one_row.py"] = model_file("out = x / 3; out[7:8] = x[7:8] * (1 / 3); return out")
    files["third__one_wrong.py"] = model_file("out = x / 3; out[7:8, 9:10] *= 1.0001; return out")
    files["wide__unclamped.py"] = model_file("return x.clone() if x.std() > 20 else x.clamp(-50, 50)")
    cached = """
        if self.held is None or self.held.data_ptr() != x.data_ptr():
            self.held, self.out = x, x.clamp(-50, 50)
        return self.out
    """
    files["wide__cached.py"] = model_file(cached, "self.held = None")
    kept = "self.out = torch.empty(260, 4100)"
    files["wide__one_buffer.py"] = model_file("return self.out.copy_(x.clamp(-50, 50))", kept)
    files["ids.py"] = model_file("return x.clamp(-50, 50)", inputs="torch.randint(99, (260, 4100))")
    files["ids__by_pointer.py"] = model_file(cached, "self.held = None")
    pair = model_file("return x * y", inputs="torch.rand(130, 4100), torch.rand(130, 4100)")
    labelled = model_file("return x * y", inputs="torch.rand(130, 4100), torch.randint(9, (130, 4100))")
    integers = "torch.tensor([0, 100, 130, 260]), torch.randperm(260)"
    ragged = model_file(f"return {SEGMENTS.format('y', 'z')}", inputs=f"torch.rand(260, 4100), {integers}")
    # It holds its inputs, or a later call's might get their addresses by chance.
    keyed = "if self.key != (key := {}): self.key, self.held, self.out = key, dict(locals()), {}\nreturn {}"
    pairs = {
        "pair.py": pair,
        "labelled.py": labelled,
        "labelled__labels.py": model_file(keyed.format("y.data_ptr()", "y + 0", "x * self.out"), "self.key = None"),
        "pair__operand.py": model_file(keyed.format("y.data_ptr()", "y + 0", "x * self.out"), "self.key = None"),
        "pair__sample.py": model_file(keyed.format("y[:, :4].tolist()", "y + 0", "x * self.out"), "self.key = None"),
        "ragged.py": ragged.replace("(self, x)", "(self, x, y, z)"),
        **{
            f"ragged__{name}.py": model_file(keyed.format(key, kept, result), "self.key = None").replace(
                "(self, x)", "(self, x, y, z)"
            )
            for name, key, kept, result in (
                ("offsets", "y.shape", "y + 0", SEGMENTS.format("self.out", "z")),
                ("indices", "z.data_ptr()", "z + 0", SEGMENTS.format("y", "self.out")),
                ("planned", "y.tolist()", "y + 0", SEGMENTS.format("self.out", "z")),
            )
        },
        "pair__versions.py": model_file(
            keyed.format("(x.data_ptr(), x._version, y._version)", "x * y", "self.out + 0"), "self.key = None"
        ),
    }
    files |= {name: text.replace("(self, x)", "(self, x, y)") for name, text in pairs.items()}
    files["root.py"] = model_file("return x.sqrt()", inputs="torch.rand(260, 4100)")
    first = "self.out = x.sqrt() if self.out is None else self.out; return self.out"
    files["root__first_result.py"] = model_file(first, "self.out = None")
    return new_folder(files)


@pytest.fixture(scope="module")
def run(folder):
    return folder.judge(".", ".", "--seed", 1)


def test_parameters_are_found_under_other_names_and_shapes(run):
    assert (run["renamed"]["verdict"], run["renamed"]["notes"]) == ("passed", []), run.output
    assert any(each["case"].endswith("x8.linear_weight") for each in run.records("renamed"))


@pytest.mark.parametrize("name", ["folded", "prescaled"])
def test_a_parameter_that_the_solution_has_folded_keeps_its_values(run, name):
    assert run[name]["verdict"] == "passed", run.output
    assert "kept the values they were built with: linear.bias, linear.weight" in run[name]["notes"][0]


def test_a_copy_of_a_parameter_must_follow_all_of_it(run):
    assert "after_many_calls" in run.failures("sampled_weight")[-1]["case"], run.output


def test_a_result_may_be_a_view_of_an_input_or_a_parameter(run):
    assert run["same_views"]["verdict"] == "passed", run.output


def test_a_weight_of_ones_cannot_be_left_out(run):
    assert (run["no_affine"]["verdict"], run["no_affine"]["benchmark_accepts"]) == ("failed", True)


@pytest.mark.parametrize(("solution", "kind"), [("wider", "dtype"), ("scratch", "modified")])
def test_another_dtype_and_a_changed_input_fail(run, solution, kind):
    assert run[solution]["verdict"] == "failed"
    assert run.failures(solution)[0]["findings"][0]["kind"] == kind


BEYOND = [("one_shape", "shapes", "wrong"), ("no_nan", "special_values", "wrong"), ("one_layout", "layouts", "refused")]


@pytest.mark.parametrize(("solution", "kind", "standing"), BEYOND)
def test_other_calls_are_only_reported(run, solution, kind, standing):
    assert run[solution]["verdict"] == "passed", run.output
    assert run[solution]["beyond"][kind][standing] > 0
    assert {each["status"] for each in run.records(solution) if "limits" in each} == {"skipped"}


def test_other_calls_fail_on_request(folder):
    files = (f"relu__{each[0]}.py" for each in BEYOND)
    run = folder.judge("relu.py", *files, "--require", "shapes", "--require", "layouts", results="required.json")
    assert [run[each[0]]["verdict"] for each in BEYOND] == ["failed", "passed", "failed"], run.output


def test_required_calls_that_were_all_skipped_give_no_verdict(folder, monkeypatch):
    monkeypatch.setattr("optest.gate.judge.referee.standing", lambda _: "skipped")
    run = folder.judge("relu.py", "relu__no_nan.py", "--require", "shapes", results="skipped.json")
    assert (run.code, run["no_nan"]["verdict"]) == (2, "none"), run.output


def test_a_required_kind_with_no_case_gives_no_verdict(folder, monkeypatch):
    monkeypatch.setattr("optest.gate.judge.contract.Contract.beyond", lambda *_: iter(()))
    run = folder.judge("relu.py", "relu__no_nan.py", "--require", "shapes", results="empty.json")
    assert (run.code, "has no such case" in run["no_nan"]["cause"]) == (2, True), run.output


def test_other_calls_are_tried_beside_large_parameters(new_folder, model_file, monkeypatch):
    for name in ("_MOST_STATE", "_SMALL"):
        monkeypatch.setattr(f"optest.ops.examples.shortening.{name}", 2**15)
    table = "self.table = nn.Parameter(torch.rand(4100, 16))"
    files = {"shift.py": model_file("return x + self.table[5]", table, "torch.rand(4, 16)")}
    files["no_nan.py"] = model_file("return (x + self.table[5]).nan_to_num()", table)
    run = new_folder(files).judge("shift.py", "no_nan.py", "--require", "special_values")
    assert run["no_nan"]["beyond"]["shapes"].keys() == {"passed"}, run.output
    assert {each["check"] for each in run.failures("no_nan")} == {"special_values"}, run.output


def test_other_calls_that_are_too_much_work_do_not_cost_the_verdict(folder, monkeypatch):
    for name in ("_MOST_WORK", "_MOST_BEYOND"):
        monkeypatch.setattr(f"optest.gate.judge.contract.{name}", 0)
    run = folder.judge("relu.py", "relu__no_nan.py", results="costly.json")
    assert (run.code, [*run["no_nan"]["beyond"].values()]) == (0, [{}, {}, {}]), run.output


def test_a_problem_with_a_constant_output_is_reported(run):
    assert [each["solution"] for each in run.document["solutions"] if each["constant_output"]] == ["flat__ones"]
    assert "the problem cannot tell kernels apart" in run.output
    assert "would accept the output of another draw" in run["ones"]["notes"][1]


def test_a_random_reference_gives_no_verdict(run):
    assert (run["any"]["verdict"], [each["status"] for each in run.records("any")]) == ("none", ["skipped"])
    assert "draws random numbers" in run["any"]["cause"]


def test_a_reference_that_exits_costs_only_its_own_problem(run):
    assert (run["unheard"]["verdict"], "raised SystemExit" in run["unheard"]["cause"]) == ("none", True)


def test_a_model_sized_problem_is_judged_at_its_own_size(run):
    assert run["right"]["verdict"] == "passed", run.output
    assert [each["case"] for each in run.failures("unclamped")] == ["260x4100-x300"]
    assert [each["case"] for each in run.failures("cached")] == ["260x4100-normal-after_many_calls"]


@pytest.mark.parametrize(
    "name", ["operand", "versions", "by_pointer", "labels", "sample", "offsets", "indices", "one_buffer"]
)
def test_each_model_sized_input_changes_in_its_memory(run, name):
    assert [each["case"].rpartition("-")[2] for each in run.failures(name)] == ["after_many_calls"], run.output


def test_a_plan_that_follows_the_offsets_may_be_kept(run):
    assert run["planned"]["verdict"] == "passed", run.output


def test_only_rows_with_other_bits_than_the_references_are_sliced(run):
    listed = run.records("one_row")[0]
    assert (run["one_row"]["verdict"], listed["judged"], listed["left_out"]) == ("passed", 260 * 4100, 0), run.output
    assert "at [7, 9]" in run.failures("one_wrong")[0]["message"]


def test_only_the_references_own_bits_need_no_float64(run):
    covered = {name: {each.get("coverage", "")[:10] for each in run.records(name)} for name in ("right", "other_bits")}
    assert covered == {"right": {"", "by the ref"}, "other_bits": {"", "in float64"}}
    assert run["other_bits"]["verdict"] == "passed", run.output


def test_a_model_sized_input_with_a_domain_gets_fresh_values_too(run):
    assert run["first_result"]["verdict"] == "failed", run.output


def test_a_problem_that_is_much_work_gets_the_few_cases_that_tell_the_most(run):
    assert len(run.records("unclamped_sum")) == 6
    assert any(each["case"].endswith("-x300") for each in run.failures("unclamped_sum"))
