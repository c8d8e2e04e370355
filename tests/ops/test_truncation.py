import numpy as np
import pytest

from optest.formats.elements import FORMATS
from optest.ops.truncation import any_tied_cdf, any_tied_probs
from optest.oracle.distributions import Bounds, judge_draws

ROW = np.array([0.1, 0.4, 0.0, 0.1, 0.25, 0.1, 0.05])


def failed_test(kept, **filters):
    """Of a sampler that draws from these tokens of ROW."""
    weights = ROW * np.isin(np.arange(len(ROW)), kept)
    first, *draws = np.random.default_rng(0).choice(len(ROW), (3, 4000), p=weights / weights.sum())
    probs = np.tile(ROW, (len(first), 1))

    def cdf(at, drawn):
        return Bounds(*any_tied_cdf(at, drawn, probs, **filters))

    findings = judge_draws(draws, first, cdf, [], "out", FORMATS["int32"]).findings
    return findings[0].facts["test"] if findings else None


@pytest.mark.parametrize("filters", [{"k": 3}, {"p": 0.7}, {"k": 6, "p": 0.7, "joint": True}])
def test_any_or_all_of_the_tied_tokens_may_be_kept_but_not_none(filters):
    for tied in ([0], [5], [3, 5], [0, 3, 5]):
        assert failed_test([1, 4, *tied], **filters) is None
    assert failed_test([1, 4], **filters) == "fit"
    assert failed_test([1, 0, 3], **filters) == "fit"
    assert failed_test([1, 4, 0, 6], **filters) == "support"


def test_a_mass_within_rounding_of_p_may_cut_on_either_side():
    assert failed_test([1], p=0.4 + 1e-8) is failed_test([1, 4], p=0.4 - 1e-8) is None
    assert failed_test([1], p=0.4 + 1e-4) == "fit"
    assert failed_test([1, 4], p=0.4 - 1e-4) == "support"


def test_top_p_is_a_share_of_what_top_k_leaves_unless_joint():
    assert failed_test([1], k=2, p=0.5) is failed_test([1, 4], k=2, p=0.5, joint=True) is None
    assert failed_test([1, 4], k=2, p=0.5) == "support"
    assert failed_test([1], k=2, p=0.5, joint=True) == "fit"


def test_min_p_keeps_every_token_that_is_exactly_on_its_threshold():
    assert failed_test([1, 4, 0, 3, 5], min_p=0.25) is None
    assert failed_test([1, 4, 0], min_p=0.25) == "fit"
    assert failed_test([1, 4], min_p=0.25 - 1e-9) is failed_test([1, 4, 0, 3, 5], min_p=0.25 + 1e-9) is None


@pytest.mark.parametrize("token", [-1, 2, 7])
def test_a_token_without_mass_is_never_possible(token):
    lower, upper = any_tied_cdf(np.array([token + 0.5]), np.array([token]), ROW[None], k=100, p=1.0)
    assert lower == upper == 0


def test_top_p_refuses_weights_that_are_not_probabilities():
    with pytest.raises(ValueError, match="sum to 1"):
        any_tied_cdf(np.array([0.5]), np.array([0]), 2 * ROW[None], p=0.5)


def rescaled(kept):
    weights = ROW * np.isin(np.arange(len(ROW)), kept)
    return weights[None] / weights.sum()


@pytest.mark.parametrize("kept", [[1, 4, 0], [1, 4, 5], [1, 4, 0, 3, 5]])
def test_every_valid_set_gives_the_probabilities_back(kept):
    np.testing.assert_allclose(any_tied_probs(rescaled(kept), ROW[None], k=3), ROW[None])


@pytest.mark.parametrize(
    ("kept", "fault"), [([1, 4], "too few"), ([1, 4, 6], "below the cut"), ([1, 0, 3], "likelier than one it keeps")]
)
def test_an_invalid_set_is_named(kept, fault):
    with pytest.raises(ValueError, match=fault):
        any_tied_probs(rescaled(kept), ROW[None], k=3)


@pytest.mark.parametrize("k", [0, -1])
def test_a_k_below_one_turns_top_k_off(k):
    assert failed_test([0, 1, 3, 4, 5, 6], k=k) is failed_test([1, 4], k=k, p=0.6) is None
    assert failed_test([1, 4], k=k) == failed_test([1], k=k, p=0.6) == "fit"
