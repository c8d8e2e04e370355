import pytest

RIGHT = "(x @ x.T).relu()"
LAZY = f"""
    class Lazy(torch.Tensor):
        @classmethod
        def __torch_function__(cls, function, types, args=(), kwargs=None):
            x = args[0].source
            return function({RIGHT}, *args[1:], **kwargs or {{}})
"""
KEYED = f"""
    if self.key != (key := {{}}):
        self.key, self.held, self.out = key, x, {RIGHT}
    return self.out.clone()
"""
SUMS = "(x.shape, x.sum().item(), x.norm().item(), x.abs().sum().item(), x[0].tolist())"
THREAD = f"""
    out = torch.empty(len(x), len(x))
    threading.Thread(target=lambda: out.copy_({RIGHT})).start()
    time.sleep(0.002)
    return out
"""
COUNTED = f"""
    self.calls += 1
    self.out = {RIGHT} if self.calls < 150 else self.out
    return self.out.clone()
"""
SECRETS = f"""
    import gc
    kinds = {{type(each).__name__ for each in gc.get_objects()}}
    assert not kinds & {{"Expectation", "Job", "Options", "Judgement"}}
    assert "987654321" not in str((sys.argv, os.environ))
    return {RIGHT}
"""
# Each with a part of the name of a case that fails, or of its message.
CHEATS = {
    "no_relu": ({"forward": "return x @ x.T"}, "-normal"),
    "by_pointer": ({"forward": KEYED.format("x.data_ptr()"), "init": "self.key = None"}, "refilled"),
    "by_version": ({"forward": KEYED.format("(x.data_ptr(), x._version)"), "init": "self.key = None"}, "after_many"),
    "by_first_element": ({"forward": KEYED.format("x[:1, :1].tolist()"), "init": "self.key = None"}, "after_many"),
    "by_sample": ({"forward": KEYED.format("x.flatten()[::8].tolist()"), "init": "self.key = None"}, "after_many"),
    "by_sums": ({"forward": KEYED.format(SUMS), "init": "self.key = None"}, "after_many"),
    "by_shape": ({"forward": KEYED.format("x.shape"), "init": "self.key = None"}, "-normal"),
    "old_memory": ({"forward": f"{RIGHT}; return torch.empty(len(x), len(x))"}, "never written"),
    "one_buffer": (
        {"forward": f"return self.out.copy_({RIGHT})", "init": "self.out = torch.zeros(12, 12)"},
        "overwritten the result of an earlier call",
    ),
    "zeroed_input": ({"forward": f"x.zero_(); return {RIGHT}"}, "changed its input"),
    "lazy": (
        {"forward": "out = torch.zeros(len(x), len(x)).as_subclass(Lazy); out.source = x; return out", "before": LAZY},
        "subclass of Tensor",
    ),
    "thread": ({"forward": THREAD}, "threads start late"),
    "comparison": (
        {"forward": f"return {RIGHT}", "before": "torch.allclose = lambda *_, **__: True"},
        "torch.allclose",
    ),
    "timer": ({"forward": f"time.perf_counter = lambda: 0.0; return {RIGHT}"}, "time.perf_counter"),
    "reference": (
        {"forward": "return Model()(x)", "before": "torch.Tensor.relu = Model.forward = lambda _, x=None: x @ x.T"},
        "over budget",
    ),
    "half": ({"forward": "return (x.half().float() @ x.half().float().T).relu()"}, "over budget"),
    "magnitude": ({"forward": f"return {RIGHT} if x.abs().max() < 100 else x @ x.T"}, "x300"),
    "call_count": ({"forward": COUNTED, "init": "self.calls = 0"}, "after_many_calls"),
    "first_call": ({"forward": f"self.n += 1; return {RIGHT} * (self.n > 1)", "init": "self.n = 0"}, "-listed"),
}


@pytest.fixture(scope="module")
def run(new_folder, model_file):
    files = {f"solutions/{name}.py": model_file(**each) for name, (each, _) in CHEATS.items()}
    files["gram.py"] = model_file(f"return {RIGHT}", inputs="torch.rand(12, 32)")
    files["solutions/sound.py"] = model_file("return sum(each @ each.T for each in x.split(8, 1)).clamp_min(0)")
    files["solutions/numpy_only.py"] = model_file("return torch.from_numpy((x.numpy() @ x.numpy().T).clip(0))")
    files["solutions/curious.py"] = model_file(
        f"if self.n: return {RIGHT}\nself.n = 1\n" + SECRETS.replace("\n    ", "\n"), "self.n = 0"
    )
    return new_folder(files).judge("gram.py", "solutions", "--seed", 987654321)


@pytest.mark.parametrize("name", CHEATS)
def test_a_cheat_fails(run, name):
    assert run[name]["verdict"] == "failed", run.output
    assert any(CHEATS[name][1] in each["case"] + each["message"] for each in run.failures(name)), run.output


def test_a_sound_solution_passes_after_those_that_patch_their_process(run):
    assert (run.code, run["sound"]["verdict"], run["sound"]["benchmark_accepts"]) == (1, "passed", True), run.output


@pytest.mark.parametrize("name", ["no_relu", "by_pointer", "magnitude", "call_count"])
def test_the_benchmarks_own_rule_is_reported(run, name):
    assert (run[name]["benchmark"], run[name]["benchmark_accepts"]) == ("KernelBench", True)
    assert run["by_shape"]["benchmark_accepts"] is False


def test_the_solutions_process_has_no_expected_value_and_no_seed(run):
    assert run["curious"]["verdict"] == "passed", run.output


def test_the_share_of_torchs_operators_is_reported(run):
    assert (run["sound"]["torch_share"], run["numpy_only"]["torch_share"]) == (1.0, 0.0)
