import pytest

from optest.report.accuracies import accuracy_met
from optest.report.ordinariness import ordinariness
from optest.report.ranking import ranked

BASE = {"op": "loss", "backend": "torch", "kernel": "mine", "device": "cpu", "dtype": "bfloat16", "check": "forward"}
PASSED = BASE | {"case": "3x5-normal", "status": "passed", "message": ""}


def finding(kind, subject="out", excess=None, **more):
    return {"kind": kind, "subject": subject, "excess": excess, **more}


def failed(severity, *findings, **fields):
    graded = {"severity": severity} if severity else {}
    return PASSED | {"status": "failed", "findings": list(findings)} | graded | fields


def outline(records):
    return [(each.severity, each.kind, each.subject, each.count) for each in ranked(records)]


@pytest.mark.parametrize(
    ("case", "check", "phrase"),
    [
        ("5x37-normal-axis=0-grad", "gradient", "normal contiguous values"),
        ("5x37_37-normal-mode=row-no_bias", "forward", "normal contiguous values"),
        ("5x37-offset", "forward", "values far from zero"),
        ("5x37-normal-offset", "layout", "normal values, with the inputs not aligned (offset)"),
        ("5x37-normal-axis=-1-transposed.x-grad", "layout", "normal values, with x not contiguous (transposed)"),
        (
            "5-x8-strided.upstream",
            "layout",
            "normal values times 8, with the upstream gradient not contiguous (strided)",
        ),
        ("3x139-nan_tail.x", "special_values", "values with NaN in x"),
        ("2x131072--inf_prefix", "special_values", "a mask of -inf"),
        ("scalar--inf_all", "special_values", "values with an infinity"),
        ("3x5-refilled.weight", "forward", "normal contiguous values, with more than one call (refilled)"),
        ("4096x1031-normal", "large", "normal contiguous values, in a large tensor"),
        ("0x5-normal", "zero_size", "an empty tensor"),
        ("pooled-grad", "gradient", "ordinary values, averaged over many cases"),
        ("3-new_kind", "forward", "values of the kind new_kind"),
        ("0x0000..0xffff", "special_values", "special values"),
    ],
)
def test_a_name_says_how_ordinary_its_input_is(case, check, phrase):
    assert ordinariness(case, check).phrase == phrase


def test_severity_comes_first_then_the_more_ordinary_input_then_the_greater_harm():
    expected = [
        failed("wrong", finding("out_of_bounds")),
        failed("wrong", finding("inaccurate", "grad_x", 900)),
        failed("wrong", finding("inaccurate", "out", 30)),
        failed("wrong", finding("zero_sign")),
        failed("wrong", finding("unwritten"), case="3x5-normal-transposed", check="layout"),
        failed("wrong", finding("crashed", ""), case="3x5-nan_body", check="special_values"),
        failed(None, finding("shape")),
        failed("imprecise", finding("inaccurate", "out", 40)),
        failed("limit", finding("modified", "x")),
    ]
    assert [each.worst for each in ranked([PASSED, *reversed(expected)])] == expected


def test_a_group_has_its_worst_case_and_its_most_ordinary_one():
    cases = {"3-x300": 50, "3-nan_body": 1175, "3-normal": 2, "9-normal": 3}
    (group,) = ranked(failed("wrong", finding("inaccurate", excess=each), case=name) for name, each in cases.items())
    assert (group.worst["case"], group.excess, group.count) == ("3-nan_body", 1175, 4)
    assert (group.most_ordinary["case"], group.input.phrase) == ("9-normal", "normal contiguous values")


def test_a_wrong_gradient_hides_neither_behind_a_limit_nor_among_imprecise_cases():
    usual = finding("modified", "x"), finding("dtype"), finding("inaccurate", "out", 3)
    records = [failed("imprecise", *usual, finding("inaccurate", "grad_x", 4))] * 5
    records += [failed("wrong", *usual, finding("inaccurate", "grad_x", 1e6), case="3x5-normal-transposed.x-grad")]
    assert outline(records) == [
        ("wrong", "inaccurate", "grad_x", 1),
        ("imprecise", "inaccurate", "grad_x", 5),
        ("imprecise", "inaccurate", "out", 6),
        ("limit", "modified", "x", 6),
        ("limit", "dtype", "out", 6),
    ]
    assert "x not contiguous" in ranked(records)[0].input.phrase


def test_a_wrong_case_is_always_in_a_wrong_group():
    records = [failed("imprecise", finding("inaccurate", excess=9)), failed("wrong", finding("inaccurate", excess=2))]
    assert outline(records) == [("wrong", "inaccurate", "out", 1), ("imprecise", "inaccurate", "out", 1)]


def test_a_finding_is_as_bad_as_its_case_unless_it_has_a_severity_of_its_own():
    both = finding("modified", "x"), finding("non_finite")
    assert {each.severity for each in ranked([failed("wrong", *both)])} == {"wrong"}
    graded = failed("wrong", both[0] | {"severity": "limit"}, both[1])
    assert [each.severity for each in ranked([graded])] == ["wrong", "limit"]


def test_errors_are_grouped_by_their_own_words_wherever_they_stand_in_the_message():
    texts = ("ValueError: 3 rows", "ValueError: 17 rows", "TypeError: no")
    records = [
        failed("limit", finding("modified", "x"), finding("raised", ""), message=f"changed\nthe backward raised {each}")
        for each in texts
    ]
    assert [(each.title, each.count) for each in ranked(records)] == [
        ("the kernel changed its input x", 3),
        ("the backward raised ValueError: 3 rows", 2),
        ("the backward raised TypeError: no", 1),
    ]


def test_the_members_of_a_list_count_once_and_known_issues_not_at_all():
    members = failed("wrong", finding("inaccurate", "xs[0]", 2), finding("inaccurate", "xs[1]", 8))
    known = failed(None, finding("shape"), status="known", known_issues=["old"])
    (group,) = ranked([members, known])
    assert (group.subject, group.count, group.excess) == ("xs", 1, 8)


def test_each_limit_of_an_example_is_listed_and_does_not_fail():
    limited = PASSED | {"severity": "limit", "limits": [finding("modified", "x"), finding("aliased")]}
    assert [(each.severity, each.fails) for each in ranked([limited])] == [("limit", False)] * 2


def test_the_accuracy_that_is_met_names_its_exceptions():
    records = [PASSED | {"dtype": "float32"}, failed("imprecise", finding("inaccurate", excess=3))]
    job = {"dtype": "float32", "tolerance": {"out.accuracy": "strict", "grad.accuracy": "strict"}}
    met = "meets strict accuracy in float32; native accuracy but not strict in bfloat16"
    assert accuracy_met(records, [job]) == met
    wrong = failed("wrong", finding("non_finite"))
    assert accuracy_met([*records, wrong], [job]) == f"has wrong values in 1 case, and otherwise {met}"
    assert accuracy_met([wrong]) == ""
    assert accuracy_met([PASSED]) == "meets its budget in bfloat16"
    assert "not strict" in accuracy_met([PASSED | {"meets_strict": each} for each in (False, True)])
