from collections import Counter
from dataclasses import replace

import pytest

from optest.ops.model import CHECKS
from optest.run.selection import Selection
from optest.run.shards import Shard, slots_of


@pytest.fixture
def ops(make_spec):
    spec = make_spec(dtypes="[float32, float16, int32]", grad="[x]", kernels="{torch: x}")
    return lambda count: [replace(spec, name=f"op{number}") for number in range(count)]


@pytest.mark.parametrize(("count", "shards"), [(1, 1), (1, 4), (3, 2), (2, 50), (40, 7), (100, 3)])
def test_every_slot_is_in_one_shard_whatever_the_order_of_the_ops(ops, count, shards):
    specs = ops(count)
    parts = [slots_of(Shard(index, shards), specs[:: (-1) ** index], Selection()) for index in range(1, shards + 1)]
    every = [(spec.name, dtype, check) for spec in specs for dtype in spec.dtypes for check in CHECKS]
    assert Counter(slot for part in parts for slot in part) == Counter(every)


def test_among_many_ops_a_shard_has_to_plan_only_its_share(ops):
    assert [len({op for op, *_ in slots_of(Shard(at, 4), ops(100), Selection())}) for at in (1, 4)] == [25, 25]
