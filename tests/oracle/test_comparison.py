import numpy as np

from optest.oracle import constants
from optest.oracle.comparison import _tries


def test_near_ties_are_tried_for_as_long_as_that_explains_elements():
    wrong = np.ones(8, bool)
    for sides in _tries(lambda: wrong):
        wrong[: min(sides // 10, 5)] = False
    assert sides == 50 + constants.SIDES
