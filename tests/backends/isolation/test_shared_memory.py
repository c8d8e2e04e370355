import os

import numpy as np
import pytest

from optest.backends.isolation import shared_memory


@pytest.mark.parametrize("seed", range(5))
def test_arrays_of_any_size_arrive_whole_and_outlive_the_next_message(seed, monkeypatch):
    monkeypatch.setattr(shared_memory, "_MOST_KEPT", 2**18)  # so that the memory is given back
    descriptor = shared_memory.new_descriptor()
    sender, receiver = shared_memory.SharedMemory(descriptor), shared_memory.SharedMemory(descriptor)
    os.close(descriptor)
    rng = np.random.default_rng(seed)
    arrays = [rng.integers(0, 200, (2 ** rng.integers(0, 15) + 1, 3)).astype(kind) for kind in "BHfdD" * 3]
    arrays += [arrays[2].T, arrays[3][::2], np.zeros((0, 4))]
    received = receiver.loads(sender.dumps(arrays))
    sender.dumps(np.zeros(2**17, np.uint8))
    assert [(each.dtype, each.shape) for each in received] == [(each.dtype, each.shape) for each in arrays]
    assert all(map(np.array_equal, received, arrays))
    assert all(each.flags.writeable and each.flags.aligned for each in received)


def test_a_large_array_stays_out_of_the_message():
    descriptor = shared_memory.new_descriptor()
    assert len(shared_memory.SharedMemory(descriptor).dumps(np.ones(100_000))) < 1000
    os.close(descriptor)
