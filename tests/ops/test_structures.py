import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from optest.cases.arrays import make_inputs
from optest.cases.geometry import resolve
from optest.cases.model import Factors
from optest.errors import OptestError
from optest.ops import structures
from optest.ops.specs.loader import load_spec
from optest.ops.specs.suites import library

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)
generators = st.integers(0, 2**32).map(np.random.default_rng)


def many(make, shape, *arguments, **options):
    return np.array([make(np.random.default_rng(seed), np.zeros(shape), *arguments, **options) for seed in range(40)])


@seeded
@given(generators, st.integers(1, 9), st.integers(0, 300), st.booleans())
def test_offsets_rise_from_zero_to_the_total(rng, count, total, padded):
    made = structures.offsets(rng, np.zeros(count + 1), total, padded)
    assert made[0] == 0 and (np.diff(made) >= 0).all() and (made[-1] <= total if padded else made[-1] == total)


def test_offsets_have_empty_sequences_in_the_middle_and_padding_at_the_end():
    made = many(structures.offsets, 5, 200, padded=True)
    assert (np.diff(made)[:, 1:-1] == 0).any() and (made[:, -1] < 200).any() and (made[:, -1] == 200).any()


def test_lengths_meet_the_ends_and_either_side_of_a_page():
    assert {0, 1, 15, 16, 17, 64} <= set(many(structures.lengths, 5, 64, 16).flat) <= set(range(65))


@seeded
@given(generators, st.integers(0, 4), st.integers(0, 5), st.integers(1, 30), st.booleans())
def test_a_pool_is_poisoned_exactly_where_no_sequence_reads_it(rng, batch, width, count, shared):
    count += batch * width * (not shared)
    lengths = structures.lengths(rng, np.zeros(batch), width * 4, 4)
    table = structures.pages(rng, np.zeros((batch, width)), count, lengths, 4, shared)
    pool = structures.pool(rng, np.ones((count, 2, 4)), table, lengths, axis=2)
    read = [(table[row, at // 4], at % 4) for row, length in enumerate(lengths) for at in range(length)]
    assert set(read) == set(map(tuple, np.argwhere(~np.isnan(pool[:, 0]))))
    assert ((table >= 0) & (table < count)).all() and (shared or len(set(read)) == len(read))


def test_pages_are_shared_in_some_cases():
    tables = many(structures.pages, (3, 4), 50, np.full(3, 16), 4)
    assert {len(np.unique(each)) == 12 for each in tables} == {True, False}


def test_experts_are_distinct_in_a_row_and_range_from_even_to_all_on_the_same():
    made = many(structures.experts, (64, 2), 8)
    assert (made[..., 0] != made[..., 1]).all() and {2, 4, 8} <= {len(np.unique(each)) for each in made}


@seeded
@given(generators, st.integers(0, 12), st.integers(0, 12))
def test_slots_are_distinct_or_padding(rng, size, count):
    made = structures.slots(rng, np.zeros(size), count)
    used = made[made != -1]
    assert made.shape == (size,) and len(set(used)) == len(used) and set(used) <= set(range(count))


def test_only_shapes_that_can_hold_a_structure_are_planned(make_spec):
    op = make_spec(inputs="{x: {shape: [T]}, experts: {shape: [T, K], holds: experts(E)}, w: {shape: [E]}}")
    assert resolve(op, Factors("forward", dims={"T": 3, "K": 5, "E": 4}), ()) is None
    case = resolve(op, Factors("forward", dims={"T": 3, "K": 4, "E": 4}), ())
    assert np.sort(make_inputs(op, case, "float32", 0, False)["experts"]).tolist() == [[0, 1, 2, 3]] * 3


def test_no_case_has_ids_that_their_dtype_cannot_hold(make_spec):
    op = make_spec(inputs="{x: {shape: [N]}, ids: {shape: [3], dtype: int8, holds: slots(N)}}")
    assert [bool(resolve(op, Factors("forward", dims={"N": each}), ())) for each in (127, 129)] == [True, False]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("shape: [B], holds: offset(B)", "offsets"),
        ("shape: [B], holds: offsets", r"write offsets\(total, padded=False\)"),
        ("shape: [B], holds: offsets(T)", "unknown name 'T'"),
        ("shape: [B], holds: slots(B), make: x", "`make` cannot stand beside `holds`"),
        ("holds: slots(3), make: x", "`holds` needs a `shape`"),
        ("shape: [M, K], format: mxfp5", "unknown format"),
        ("shape: any, format: mxfp4", "ends in"),
        ("shape: [M, K], format: mxfp4(blok=3)", "block"),
        ("shape: [M, K], format: mxfp4(block=32)", "a block is"),
        ("shape: [M, K], format: 'mxfp4(block=(1, 2.5))'", "a block is"),
        ("shape: [M, K], format: gptq(zero_offset=20)", "from 0 to 15"),
        ("shape: [M, K], format: mxfp4(order=3)", "names each of"),
        ("shape: [M, K], format: mxfp4(global_scale='no')", "true or false"),
        ("shape: [M, K], format: gptq(symmetric=symetric)", "unknown name 'symetric'"),
        ("shape: [M, K], format: mxfp4(element='e9m9')", "unknown dtype"),
        ("shape: [M, K], format: mxfp6(word='uint8')", "whole number"),
    ],
)
def test_a_mistake_names_its_line_and_cause(make_spec, keys, cause):
    with pytest.raises(OptestError, match=rf"op.yaml:1: .*{cause}"):
        make_spec(inputs=f"{{x: {{shape: any}}, y: {{{keys}}}}}")


@pytest.mark.parametrize(("bounds", "multiple"), [("max: 100", 32), ("multiple: 64", 64)])
def test_a_dim_with_new_bounds_keeps_its_parents_multiple(tmp_path, bounds, multiple):
    (path := tmp_path / "op.yaml").write_text(f"extends: mxfp4_quant\ndims: {{K: {{{bounds}}}}}")
    assert load_spec(path, tmp_path, "", lambda node: library().load(node.text())).dims["K"].multiple == multiple
