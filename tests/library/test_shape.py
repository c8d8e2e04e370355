import numpy as np
import pytest

X = np.arange(12).reshape(3, 4)


def test_crop_reaches_the_end_for_minus_one(reference):
    assert reference("crop", X, shape=[-1, 2], offsets=[1, 1]).tolist() == [[5, 6], [9, 10]]


def test_diag_pads_off_the_diagonal_only(reference):
    assert reference("diag", [0, 2], offset=1, padding_value=8).tolist() == [[8, 0, 8], [8, 8, 2], [8, 8, 8]]


@pytest.mark.parametrize(
    ("mode", "padded"),
    [
        ("constant", [0, 0, 1, 2, 3, 0]),
        ("reflect", [3, 2, 1, 2, 3, 2]),
        ("replicate", [1, 1, 1, 2, 3, 3]),
        ("circular", [2, 3, 1, 2, 3, 1]),
    ],
)
def test_pad_modes(reference, mode, padded):
    assert reference("pad", [[[1, 2, 3]]], pad=[2, 1], mode=mode, data_format=None).tolist() == [[padded]]
    assert reference("pad", [[[1], [2], [3]]], pad=[2, 1], mode=mode, data_format="NLC").ravel().tolist() == padded


def test_pad_starts_at_the_last_axis_and_may_cut(reference):
    assert reference("pad", X, pad=[-3, 1, 0, -1], data_format=None).tolist() == [[3, 0], [7, 0]]


def test_set_storage_counts_elements(reference):
    assert reference("set_storage", [], X, shape=[2, 2], stride=[1, 3], offset=2).tolist() == [[2, 5], [3, 6]]


def test_squeeze_leaves_a_longer_axis(reference):
    assert reference("squeeze", np.zeros((1, 3, 1)), axis=(0, 1)).shape == (3, 1)


def test_transfer_layout_moves_the_channels(reference):
    x = np.arange(6).reshape(1, 2, 1, 3)
    assert reference("transfer_layout", x).tolist() == [[[[0, 3], [1, 4], [2, 5]]]]
    assert reference("transfer_layout", x, dst_layout="NCHW").tolist() == [[[[0], [3]], [[1], [4]], [[2], [5]]]]


def test_unfold_window_puts_each_window_last(reference):
    assert reference("unfold_window", X[:, :2], axis=0, size=2, step=1).tolist() == [[[0, 4], [1, 5]], [[4, 8], [5, 9]]]
