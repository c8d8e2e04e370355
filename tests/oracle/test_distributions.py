import numpy as np
import pytest
from scipy import special

from optest.formats.elements import FORMATS
from optest.oracle.distributions import Bounds, _balance, _tests, judge_draws


def failed_test(draws, dtype="float32"):
    fmt = FORMATS[dtype]
    rounded, sound = [fmt.round(each) for each in draws], np.zeros(draws[0].shape)
    findings = judge_draws(rounded, sound, lambda at, _: special.ndtr(at), [], "out", fmt).findings
    return findings[0].facts["test"] if findings else None


@pytest.mark.parametrize("dtype", ["float64", "float32", "bfloat16"])
@pytest.mark.parametrize("seed", range(5))
def test_true_normal_draws_pass_however_coarsely_they_are_rounded(dtype, seed):
    assert failed_test(np.random.default_rng(seed).standard_normal((2, 50, 1000)), dtype) is None


def test_each_kind_of_fault_fails_its_own_test():
    first, second = np.random.default_rng(0).standard_normal((2, 65536))
    assert failed_test([1.1 * first, 1.1 * second]) == "fit"
    assert failed_test([first, first]) == "repeats"
    assert failed_test([np.tile(each[:32768], 2) for each in (first, second)]) == "neighbours"
    assert failed_test([np.append(first, np.nan), np.append(second, 0)]) == "support"


@pytest.mark.parametrize("spoilt", [lambda u: np.fmin(u, 1 - 1e-4), lambda u: (np.floor(u * 1024) + 0.5) / 1024])
def test_a_missing_tail_shows_though_it_barely_moves_the_distribution(spoilt):
    assert failed_test(special.ndtri(spoilt(np.random.default_rng(0).random((2, 10**6))))) == "gaps"


def test_a_grid_as_fine_as_the_dtype_is_no_fault():
    grid = (np.random.default_rng(0).integers(1024, size=(2, 10**6)) + 0.5) / 1024
    assert failed_test(special.ndtri(grid), "float16") is None


def exponential_balance(uniforms, scale):
    """The chance that the test on the circle gives for bfloat16 draws. Evenly spaced numbers leave it no noise."""
    fmt = FORMATS["bfloat16"]
    draws = fmt.round(-scale * np.log1p(-uniforms))
    low, high = (-np.expm1(-draws + way * fmt.ulp(draws) / 2) for way in (1, -1))
    found = low + np.random.default_rng(0).random(draws.shape) * (high - low)
    return _balance(Bounds.of(np.resize(found, 2**23)), 2 * fmt.epsilon, (high - low).mean())


@pytest.mark.parametrize(("points", "shift"), [(2**7, 0), (2**8, 0), (2**8, 0.5), (2**16, 0.5)])
def test_a_wrong_scale_shows_though_it_moves_the_distribution_less_than_a_grid_does(points, shift):
    grid = np.resize((np.arange(points) + shift) / points, 2**16)
    assert exponential_balance(grid, 1.0) > 1
    assert exponential_balance(grid, 1.01) < 1e-10


def test_faults_of_single_elements_show_though_they_cancel_in_the_whole():
    draws = np.random.default_rng(0).standard_normal((2048, 64))
    draws[:, 5] += 0.3
    assert failed_test(draws) == "places"


def test_a_narrow_distribution_passes_where_the_spacing_of_the_numbers_doubles():
    fmt, rng = FORMATS["bfloat16"], np.random.default_rng(0)
    draws = list(fmt.round(rng.normal(4, 0.05, (2, 10**5))))
    assert not judge_draws(draws, draws[0], lambda at, _: special.ndtr((at - 4) / 0.05), [], "out", fmt).findings


def test_the_stated_chances_are_upper_bounds_even_for_few_draws():
    rng = np.random.default_rng(0)
    chances = np.array([[chance for _, chance in _tests(rng.random((2, 40)), [], 2.0**-21, 0.0)] for _ in range(2000)])
    for level in (0.1, 0.01):
        assert (chances < level).mean(0).max() <= 1.2 * level


def failed_test_within_bounds(draws):
    """Of a normal distribution whose mean may be anywhere from -0.1 to 0.1."""

    def cdf(at, _):
        return Bounds(special.ndtr(at - 0.1), special.ndtr(at + 0.1))

    findings = judge_draws(list(draws), np.zeros(draws[0].shape), cdf, [], "out", FORMATS["float64"]).findings
    return findings[0].facts["test"] if findings else None


def test_any_distribution_between_two_bounds_passes_even_if_neighbours_choose_alike():
    noise = np.random.default_rng(0).standard_normal((2, 200_000))
    for mean in (-0.1, 0.1, np.repeat([-0.1, 0.1], 100_000)):
        assert failed_test_within_bounds(noise + mean) is None


def test_bounds_still_show_each_kind_of_fault():
    noise = np.random.default_rng(0).standard_normal((2, 65536))
    assert failed_test_within_bounds(noise + 0.2) == failed_test_within_bounds(noise - 0.2) == "fit"
    assert failed_test_within_bounds(noise[[0, 0]]) == "repeats"
    assert failed_test_within_bounds(noise.repeat(2, 1)) == "neighbours"
    assert failed_test_within_bounds(np.where(noise > 2.7, -noise, noise)) == "gaps"
    assert failed_test_within_bounds(np.append(noise, [[0], [np.nan]], 1)) == "support"
