from itertools import combinations, product

from hypothesis import given, settings
from hypothesis import strategies as st

from optest.cases.covering import cover
from optest.cases.design import Design, Factor, Level


def factors(*counts):
    return [Factor(f"f{at}", "any", [Level(str(n), n) for n in range(count)]) for at, count in enumerate(counts)]


def values(row):
    return tuple(row[name].value for name in sorted(row))


def pairs(rows):
    return {pair for row in rows for pair in combinations(enumerate(row), 2)}


@settings(derandomize=True, database=None, deadline=None, max_examples=40)
@given(st.lists(st.integers(2, 5), min_size=2, max_size=5), st.integers(0, 4), st.integers(1, 4))
def test_every_possible_pair_is_met_and_the_rest_are_ruled_out(counts, first, second):
    def is_valid(row):
        return row[:2] != (first, second)

    covering = cover(Design(factors(*counts), 1, 1), lambda row: values(row) if is_valid(values(row)) else None)
    rows = [made for _, made in covering.rows]
    assert all(map(is_valid, rows))
    assert pairs(rows) == pairs(filter(is_valid, product(*map(range, counts))))
    impossible = first < counts[0] and second < counts[1]
    assert [set(each) for each in covering.ruled_out] == [{("f0", str(first)), ("f1", str(second))}] * impossible


def test_it_takes_far_fewer_rows_than_the_product():
    assert len(cover(Design(factors(*[4] * 10), 1, 1), values).rows) < 45


def test_a_triple_is_met_where_it_is_required():
    design = Design(three := factors(3, 3, 3), 1, 1)
    design.require(*(each.exact for each in three))
    assert len({made for _, made in cover(design, values).rows}) == 27


def test_a_row_with_a_masking_level_counts_only_for_that_level():
    length = Factor("f2", "any", [Level("usual", "usual"), Level("one", "one", masking=True)])
    rows = [made for _, made in cover(Design([*factors(3, 3), length], 1, 1), values).rows]
    assert {row[:2] for row in rows if row[2] == "usual"} == set(product(range(3), repeat=2))
    assert {row[0] for row in rows if row[2] == "one"} == {0, 1, 2}


def test_costly_levels_meet_only_within_the_limit():
    lengths = [Factor(name, "any", [Level("short", 1), Level("long", 100, cost=100)]) for name in ("f0", "f1")]
    assert {made for _, made in cover(Design(lengths, 2, 500), values).rows} == {(1, 1), (1, 100), (100, 1)}
