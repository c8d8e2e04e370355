"""Outputs that are random or not unique: any sound choice passes, and the gradient must follow the one made."""

import numpy as np
import pytest

import optest

torch = pytest.importorskip("torch")
F = torch.nn.functional
SMALL = "size < 200 and ndim == 2"
PLAIN = 'size < 20 and values == "normal"'
DTYPES = {"randperm": "int64", "eigh": "complex64", "svd": "complex64"}  # randperm's float cases stop at 256 elements


def judge(op, kernel, check, where=None, case=None):
    dtype = DTYPES.get(op, "float32")
    optest.check(op, kernel, dtypes=[dtype], checks=[check], where=where, case=case, device="cpu", in_process=True)


def with_gradient(value, graph):
    return value.detach() + (graph - graph.detach())


def last_of_ties(x, k):
    indices = x.shape[-1] - 1 - x.flip(-1).argsort(dim=-1, descending=True, stable=True)[..., :k]
    return x.gather(-1, indices), indices


def gradient_to_another_tie(x, k):
    values, indices = last_of_ties(x, k)
    return with_gradient(values, x.sort(dim=-1, descending=True, stable=True).values[..., :k]), indices


def flipped_qr(x):
    q, r = torch.linalg.qr(x)
    return -q, -r


def qr_with_constant_q(x):
    q, r = torch.linalg.qr(x)
    return q.detach() + 0 * q, r


def turned_eigh(x, uplo):
    values, vectors = torch.linalg.eigh(x, uplo)
    return values, vectors * (0.6 + 0.8j)


def eigh_with_constant_vectors(x, uplo):
    values, vectors = torch.linalg.eigh(x, uplo)
    return values, vectors.detach() + 0 * vectors


def svd_with_a_constant_vh(x, full_matrices):
    u, s, vh = torch.linalg.svd(x, full_matrices)
    return u, s, vh.detach() + 0 * vh


def dropout_with_a_second_mask(x, p):
    return with_gradient(F.dropout(x, p), F.dropout(x, p))


def gumbel_without_tau_in_backward(x, tau):
    soft = F.gumbel_softmax(x.detach(), tau)
    return with_gradient(soft, (soft.log() + x - x.detach()).softmax(-1))


def unseeded(x):
    return torch.bernoulli(x, generator=torch.Generator().manual_seed(int(np.random.default_rng().integers(2**31))))


def deaf_to_the_seed(x, calls=[]):  # noqa: B006
    calls.append(None)
    return torch.bernoulli(x, generator=torch.Generator().manual_seed(len(calls) % 2))


def lopsided_shuffle(n, dtype):
    order = list(range(n))
    for at in range(n - 1, 0, -1):
        other = int(torch.randint(max(at // 2, 1), ()))
        order[at], order[other] = order[other], order[at]
    return torch.tensor(order, dtype=dtype)


def cyclic_shuffle(n, dtype):
    order = list(range(n))
    for at in range(n - 1, 0, -1):
        other = int(np.random.randint(at))
        order[at], order[other] = order[other], order[at]
    return torch.tensor(order, dtype=dtype)


def repeating_multinomial(x, num_samples):
    return torch.multinomial(x, num_samples, replacement=True)


def normalised_uniforms(concentration):
    parts = torch.rand_like(concentration) * concentration
    return parts / parts.sum(-1, keepdim=True)


@pytest.mark.parametrize(
    ("op", "kernel", "check", "where"),
    [
        ("topk", last_of_ties, "gradient", SMALL),
        ("qr", flipped_qr, "gradient", 'size < 200 and values == "normal"'),
        ("eigh", turned_eigh, "gradient", SMALL),
        ("dropout", lambda x, p: F.dropout(x, p), "gradient", SMALL),
        ("bernoulli", lambda x: 1.0 * (torch.tensor(np.random.random(x.shape)) < x), "forward", 'values == "reseeded"'),
    ],
)
def test_another_sound_choice_passes(op, kernel, check, where, capsys):
    judge(op, kernel, check, where)
    assert "passed" in capsys.readouterr().out


def test_trouble_in_the_call_that_shows_the_phases_is_the_verdict():
    def eigh(x, uplo):
        assert x.requires_grad, "only the first call"
        return torch.linalg.eigh(x, uplo)

    with pytest.raises(AssertionError, match="only the first call"):
        judge("eigh", eigh, "gradient", PLAIN)


@pytest.mark.parametrize(
    ("op", "kernel", "check", "where", "message"),
    [
        ("topk", gradient_to_another_tie, "gradient", SMALL, "grad_x"),
        ("qr", qr_with_constant_q, "gradient", PLAIN, "grad_x"),
        ("dropout", dropout_with_a_second_mask, "gradient", PLAIN, "grad_x"),
        ("dropout", lambda x, p: F.dropout(x, p) * (1 - p), "forward", "size < 20", "over budget"),
        ("dropout", lambda x, p: (torch.rand_like(x) > 0.53) * x * 2, "forward", "p == 0.5", "draws"),
        ("gumbel_softmax", gumbel_without_tau_in_backward, "gradient", PLAIN, "grad_x"),
        ("gumbel_softmax", lambda x: (x + torch.randn_like(x)).softmax(-1), "forward", "size > 999", "draws"),
        ("bernoulli", unseeded, "forward", 'values == "reseeded"', "the same seed"),
        ("bernoulli", deaf_to_the_seed, "forward", 'values == "reseeded"', "the next seed"),
        ("randperm", lopsided_shuffle, "forward", None, "draws"),
        ("randperm", cyclic_shuffle, "forward", 'values == "redrawn"', "draws"),
        (
            "randperm",
            lambda n, dtype: torch.tensor(np.random.default_rng().permutation(n), dtype=dtype),
            "forward",
            'values == "reseeded"',
            "the same seed",
        ),
        (
            "randperm",
            lambda n, dtype: torch.randint(max(n, 1), [n], dtype=dtype),
            "forward",
            None,
            "over budget|differ",
        ),
        ("multinomial", repeating_multinomial, "forward", SMALL, "cannot give"),
        ("dirichlet", normalised_uniforms, "forward", "999 < size < 9999", "draws|cannot give"),
    ],
)
def test_a_wrong_kernel_fails(op, kernel, check, where, message):
    with pytest.raises(AssertionError, match=message):
        judge(op, kernel, check, where)


@pytest.mark.parametrize(("op", "kernel"), [("eigh", eigh_with_constant_vectors), ("svd", svd_with_a_constant_vh)])
def test_vectors_that_are_held_constant_give_a_wrong_gradient(op, kernel):
    with pytest.raises(AssertionError, match="grad_x is over budget"):
        judge(op, kernel, "gradient", case="3x3-normal-grad")
