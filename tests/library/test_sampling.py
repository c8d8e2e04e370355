"""The samplers' references on worked examples, and their specs against kernels with known traps."""

import numpy as np
import pytest

ROW = [0.1, 0.4, 0.0, 0.3, 0.2]
DRAWS = 20_000


def shares(tokens, count=5):
    return np.bincount(tokens, minlength=count) / len(tokens)


@pytest.mark.parametrize(
    ("k", "p", "joint", "kept"),
    [
        (9, 1.0, False, [0.1, 0.4, 0, 0.3, 0.2]),
        (2, 1.0, False, [0, 0.4, 0, 0.3, 0]),
        (9, 0.75, False, [0, 0.4, 0, 0.3, 0.2]),
        (9, 1e-8, False, [0, 1, 0, 0, 0]),
        (2, 0.5, False, [0, 1, 0, 0, 0]),  # 0.4 is over half of 0.7
        (2, 0.5, True, [0, 0.4, 0, 0.3, 0]),
    ],
)
def test_top_k_and_top_p(reference, k, p, joint, kept):
    due = np.divide(kept, sum(kept))
    np.testing.assert_allclose(reference("top_k_top_p_renorm", [ROW], [k], [p], joint=joint), [due])
    tokens = reference("top_k_top_p_sample", [ROW] * DRAWS, [k] * DRAWS, [p] * DRAWS, joint=joint)
    np.testing.assert_allclose(shares(tokens), due, rtol=0.08)


def test_min_p_keeps_a_token_on_the_threshold(reference):
    tokens = reference("min_p_sample", [ROW] * DRAWS, [0.5] * DRAWS)
    np.testing.assert_allclose(shares(tokens), np.array([0, 4, 0, 3, 2]) / 9, rtol=0.05)


def test_verified_drafts_follow_the_target(reference):
    draft, bonus = [0.5, 0.1, 0.2, 0.2, 0.0], [0.0, 0, 0, 0, 1]
    ids = np.random.default_rng(1).choice(5, (DRAWS, 1), p=draft)
    out = reference("speculative_rejection_sample", [[ROW, bonus]] * DRAWS, [[draft]] * DRAWS, ids)
    np.testing.assert_allclose(shares(out[:, 0]), ROW, rtol=0.08)
    np.testing.assert_array_equal(out[:, 1], np.where(out[:, 0] == ids[:, 0], 4, -1))
    assert (out[:, 1] == 4).mean() == pytest.approx(0.1 + 0.1 + 0.2, rel=0.05)  # the sum of min(p, q)


@pytest.mark.parametrize(("first", "due"), [(True, [2, -4.5, 0.25, 3, -np.inf]), (False, [2, -7, 1, 3, -np.inf])])
def test_penalties(reference, first, due):
    logits, prompt, output = [[4.0, -1, 3.5, 3, -np.inf]], [[0, 5]], [[1, 1, 2, 4, 5]]
    out = reference("logit_penalties", logits, prompt, output, [2.0], [1.0], [0.5], repetition_first=first)
    np.testing.assert_array_equal(out, [due])


@pytest.mark.parametrize(("compact", "allowed"), [(False, [31, 32]), (True, [0, 2])])
def test_bitmask(reference, compact, allowed):
    out = reference("token_bitmask", np.ones((2, 34)), [[5, 0], [-(2**31), 1]], [1], compact=compact)
    assert (out[0] == 1).all()
    np.testing.assert_array_equal(out[1], np.where(np.isin(np.arange(34), allowed), 1, -np.inf))


KERNELS = """
    import torch

    def filtered(probs, top_k, top_p, crossing=True):
        # Of the tokens that tie at a cut it keeps the last, where the reference keeps the first.
        ranked, order = (each.flip(1) for each in probs.float().sort(stable=True))
        ranked = ranked * (torch.arange(probs.shape[1]) < top_k[:, None])
        mass = ranked.cumsum(1) - ranked * crossing
        kept = (mass < top_p[:, None] * ranked.sum(1, keepdim=True)) | (torch.arange(probs.shape[1]) == 0)
        return torch.zeros_like(ranked).scatter(1, order, ranked * kept)

    def draw(weights, shared=False):
        mass = weights.float().cumsum(1)
        return (mass < (1 - torch.rand(1 if shared else len(mass), 1)) * mass[:, -1:]).sum(1).int()

    def rescaled(weights, like):
        return (weights / weights.sum(1, keepdim=True)).to(like.dtype)

    def above(probs, min_p, compare):
        top = probs.float().amax(1, keepdim=True)
        return probs * (compare(probs, min_p[:, None] * top) | (probs == top))

    def verify(target, draft, ids, residual=True):
        p, q = (each.float().gather(2, ids[..., None].long())[..., 0] for each in (target, draft))
        stop, rows = (torch.rand(p.shape) * q < p).cumprod(1).sum(1, keepdim=True), torch.arange(len(p))
        draft = torch.nn.functional.pad(draft.float(), (0, 0, 0, 1))
        token = draw((target - residual * draft)[rows, stop[:, 0]].relu())
        out = torch.nn.functional.pad(ids, (0, 1)).scatter(1, stop, token[:, None])
        return out.masked_fill(torch.arange(out.shape[1]) > stop, -1)

    def loses_the_sign_bit(logits, bitmask):
        tokens = torch.arange(logits.shape[1])
        logits.masked_fill_(bitmask[:, tokens // 32] & (1 << tokens % 32).int() <= 0, -torch.inf)
"""
OWN_SPEC = """
dims: {B: {max: 9}, V: {min: 1, max: 9}}
inputs: {probs: {shape: [B, V], make: 'rng.permuted(np.tile(1 + np.arange(V) % 2, (B, 1)), axis=1) / (V + V // 2)'}}
dtypes: [bfloat16]
outputs: {out: {dtype: int32, cdf: 'any_tied_cdf(out, drawn_out, probs, p=0.01)'}}
reference: probs.argmax(1)"""


def with_kernels(spec, **calls):
    lines = (f"  {name}: {{backend: torch, forward: 'kernels.{call}'}}" for name, call in calls.items())
    return "\n".join([spec, "kernels:", *lines])


@pytest.fixture
def failures(make_suite, run_optest):
    """failures(*specs): the messages of each kernel's failed cases, by its name."""

    def run(*specs, cases=("--level", "quick")):
        files = {f"specs/own{number}.yaml": spec for number, spec in enumerate(specs)}
        make_suite({"pyproject.toml": "[tool.optest]", "kernels.py": KERNELS, **files})
        run = run_optest("run", "--device", "cpu", "--check", "forward", "--dtype", "bfloat16", *cases)
        found = {each["kernel"]: "" for each in run.results}
        for each in run.results:
            found[each["kernel"]] += each["message"] if each.get("findings") else ""
        return found

    return run


def test_a_kernel_may_break_ties_its_own_way_but_not_move_the_cut(failures):
    found = failures(
        with_kernels(
            "extends: top_k_top_p_sample",
            sound="draw(kernels.filtered(probs, top_k, top_p))",
            one_more="draw(kernels.filtered(probs, top_k + 1, top_p))",
            no_crossing="draw(kernels.filtered(probs, top_k, top_p, False))",
        ),
        with_kernels(
            "extends: top_k_top_p_renorm",
            sound_rescaled="rescaled(kernels.filtered(probs, top_k, top_p), probs)",
            no_crossing_rescaled="rescaled(kernels.filtered(probs, top_k, top_p, False), probs)",
        ),
        with_kernels(OWN_SPEC, any_best="draw(probs == probs.amax(1, keepdim=True))", any_token="draw(probs)"),
    )
    assert found["sound"] == found["sound_rescaled"] == found["any_best"] == ""
    assert "which the distribution cannot give" in found["one_more"]
    assert "do not follow the distribution" in found["no_crossing"]
    assert "keeps too few tokens" in found["no_crossing_rescaled"]
    assert "which the distribution cannot give" in found["any_token"]


def test_min_p_must_keep_what_is_on_the_threshold_and_give_each_row_its_own_stream(failures):
    spec = with_kernels(
        "extends: min_p_sample",
        sound="draw(kernels.above(probs, min_p, torch.ge))",
        strict="draw(kernels.above(probs, min_p, torch.gt))",
        shared="draw(kernels.above(probs, min_p, torch.ge), True)",
    )
    found = failures(spec, cases=("--where", "B == 1031 and values == 'normal'"))
    assert found["sound"] == ""
    assert "do not follow the distribution" in found["strict"]
    assert "2,062 draws in out" in found["shared"]


def test_a_temperature_that_is_a_fifth_off_is_found(failures):
    spec = with_kernels("extends: top_k_top_p_sample", colder="draw(kernels.filtered(probs, top_k, top_p) ** 1.2)")
    found = failures(spec, cases=("--where", "B > 4000 and values == 'normal'"))
    assert "do not follow the distribution" in found["colder"]


def test_a_replacement_from_the_target_and_a_lost_sign_bit_are_found(failures):
    found = failures(
        with_kernels(
            "extends: speculative_rejection_sample",
            sound="verify(target_probs, draft_probs, draft_ids)",
            from_target="verify(target_probs, draft_probs, draft_ids, False)",
        ),
        with_kernels("extends: token_bitmask", signed="loses_the_sign_bit(logits, bitmask)"),
    )
    assert found["sound"] == ""
    assert "which the distribution cannot give" in found["from_target"]
    assert "got -inf" in found["signed"]
