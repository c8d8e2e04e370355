import mpmath
import numpy as np
import pytest


@pytest.mark.parametrize(("norm", "divisor"), [("backward", 1), ("ortho", 7**0.5), ("forward", 7)])
def test_transforms_of_a_padded_signal_agree_with_mpmath(reference, norm, divisor):
    x = [0.5, -2.0, 3.0, 1.25, -7.0]
    sums = [sum(each * mpmath.expjpi(mpmath.mpf(-2 * k * t) / 7) for t, each in enumerate(x)) for k in range(7)]
    expected = np.array([complex(each) for each in sums]) / divisor
    assert reference("fft", x, n=7, axis=-1, norm=norm) == pytest.approx(expected, rel=1e-14)
    assert reference("rfft", x, n=7, axis=-1, norm=norm) == pytest.approx(expected[:4], rel=1e-14)


def test_frames_are_columns_at_the_end_and_rows_at_the_start(reference):
    x = np.arange(6)
    assert reference("frame", x, frame_length=3).tolist() == [[0, 2], [1, 3], [2, 4]]
    assert reference("frame", x, frame_length=3, axis=0).tolist() == [[0, 1, 2], [2, 3, 4]]
    assert reference("frame", np.zeros((9, 5, 7)), frame_length=3, axis=0).shape == (4, 3, 5, 7)


def test_overlap_add_sums_where_frames_meet(reference):
    frames = np.array([[1, 2, 3], [10, 20, 30]])
    assert reference("overlap_add", frames, hop_length=2, axis=0).tolist() == [1, 2, 13, 20, 30]
    assert reference("overlap_add", frames.T, hop_length=1).tolist() == [1, 12, 23, 30]
