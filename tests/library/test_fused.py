import mpmath as mp
import numpy as np
import pytest
from scipy import special


def drawn(*shapes):
    rng = np.random.default_rng(0)
    return [rng.standard_normal(shape) for shape in shapes]


def test_attention_agrees_with_a_loop_over_grouped_heads_and_visible_keys(reference):
    query, key, value, noise = drawn((1, 4, 3, 2), (1, 2, 5, 2), (1, 2, 5, 2), (1, 4, 3, 5))
    mask, expected = noise > 0.5, np.zeros(query.shape)
    for head, row in np.ndindex(4, 3):
        if seen := [at for at in range(row + 1) if mask[0, head, row, at]]:
            weights = special.softmax(key[0, head // 2, seen] @ query[0, head, row] / 2**0.5)
            expected[0, head, row] = weights @ value[0, head // 2, seen]
    assert not expected.any(-1).all()  # some row is fully masked
    np.testing.assert_allclose(reference("attention", query, key, value, mask, is_causal=True), expected, rtol=1e-13)


def test_a_hidden_key_has_no_weight_however_large_its_logit(reference):
    query, key, value = (np.reshape(each, (1, 1, 2, 1)) for each in ([1.0, 1.0], [0.0, 1e5], [0.0, 1.0]))
    assert reference("attention", query, key, value, None, is_causal=True).ravel().tolist() == [0, 1]


def test_a_fully_masked_row_has_no_gradient(reference, gradient):
    query, key, value = drawn((1, 1, 1, 2), (1, 1, 3, 2), (1, 1, 3, 2))
    assert not gradient(lambda v: reference("attention", query, key, v, np.zeros(3, bool)), value).any()


def test_causal_softmax_does_not_read_above_the_diagonal(reference):
    got = reference("softmax_mask_fuse_upper_triangle", [[[[-1e9, np.nan], [0.0, np.log(3)]]]])
    np.testing.assert_allclose(got[0, 0], [[1, 0], [0.25, 0.75]])


@pytest.mark.parametrize("pre_layer_norm", [False, True])
def test_multi_head_attention_agrees_with_a_loop_over_heads(reference, pre_layer_norm):
    arrays = drawn((1, 3, 4), (3, 2, 2, 4), (4, 4), 4, 4, (3, 2, 2), 4, (1, 2, 3, 3))
    (x,), qkv, linear, scale, shift, qkv_bias, linear_bias, (mask,) = arrays

    def normalised(rows):
        return (rows - rows.mean(1)[:, None]) / np.sqrt(rows.var(1)[:, None] + 1e-5) * scale + shift

    hidden, heads = normalised(x) if pre_layer_norm else x, []
    for head in range(2):
        query, key, value = (hidden @ qkv[part, head].T + qkv_bias[part, head] for part in range(3))
        heads.append(special.softmax(query @ key.T / 2**0.5 + mask[head], 1) @ value)
    out = x + np.hstack(heads) @ linear + linear_bias
    got = reference("fused_multi_head_attention", *arrays, pre_layer_norm=pre_layer_norm)
    np.testing.assert_allclose(got[0], out if pre_layer_norm else normalised(out), rtol=1e-12)


@pytest.mark.parametrize(("interleaved", "real", "imaginary"), [(False, [0, 1], [2, 3]), (True, [0, 2], [1, 3])])
def test_rotary_embedding_multiplies_complex_pairs(reference, interleaved, real, imaginary):
    x, angles = drawn((1, 2, 1, 6), (4, 2))
    got = reference("rotary_embedding", x, np.cos(angles), np.sin(angles), [[3, 0]], interleaved=interleaved)
    turned = (x[..., real] + 1j * x[..., imaginary]) * np.exp(1j * angles[[3, 0], None])
    np.testing.assert_allclose(got[..., real] + 1j * got[..., imaginary], turned)
    np.testing.assert_array_equal(got[..., 4:], x[..., 4:])


def test_the_gelus_agree_with_mpmath_into_their_tails(reference):
    x = np.linspace(-20, 9, 30)
    with mp.workdps(400):
        exact = [float(3 * each * mp.ncdf(each)) for each in x]
        inner = [mp.sqrt(2 / mp.pi) * (each + mp.mpf("0.044715") * each**3) for each in x]
        approximate = [float(each * (1 + mp.tanh(z)) / 2) for each, z in zip(x, inner, strict=True)]
    np.testing.assert_allclose(reference("geglu", x, np.full(30, 3.0)), exact, rtol=1e-12)
    got = reference("fused_linear_activation", [[1.0]], [x - 1], np.ones(30), activation="gelu")
    np.testing.assert_allclose(got[0], approximate, rtol=1e-12, atol=1e-15)  # 1 + tanh cancels, as in kernels
