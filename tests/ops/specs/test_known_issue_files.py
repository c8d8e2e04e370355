import pytest

from optest.errors import OptestError
from optest.ops.specs.known_issues import known_issues

ISSUE = {"ops": "[op]", "findings": "[inaccurate]", "ceiling": "10", "versions": "2.10", "cause": "It adds badly."}


@pytest.fixture
def read(make_suite):
    def read(name="torch-cpu", **keys):
        lines = "".join(f"    {key}: {value}\n" for key, value in (ISSUE | keys).items() if value is not None)
        return known_issues(make_suite({f"known_issues/{name}.yaml": f"issues:\n  slip:\n{lines}"}))

    return read


def test_a_bare_version_is_its_series_and_not_a_number(read):
    (issue,) = read()["torch", "cpu"]
    assert [each in issue.versions for each in ("2.10.0", "2.10.3", "2.1.0", "2.11.0")] == [True, True, False, False]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"name": "torch_cpu"}, "1: name the file <backend>-<device>: .*did you mean 'torch-cpu'"),
        ({"cause": None}, "2: the known issue slip has no `cause`"),
        ({"versions": None}, "2: the known issue slip has no `versions`"),
        ({"ceiling": None}, "2: an inaccuracy needs a finite `ceiling`"),
        ({"ceiling": "inf"}, "2: an inaccuracy needs a finite `ceiling`"),
        ({"findings": "[inacurate]"}, "4: unknown finding 'inacurate'; did you mean 'inaccurate'"),
        ({"versions": "latest"}, "6: 'latest' is not a version"),
        ({"versions": ">=2.11"}, "6: .*in quotes"),
        ({"dtype": "float16"}, "8: unknown key 'dtype'; did you mean 'dtypes'"),
        ({"where": ""}, "8: `where` is empty"),
        ({"checks": "[]"}, "8: `checks` is empty"),
    ],
)
def test_a_wrong_issue_is_refused_with_its_line_and_cause(read, keys, message):
    with pytest.raises(OptestError, match=rf"cpu\.yaml:{message}"):
        read(**keys)
