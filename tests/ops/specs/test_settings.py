import pytest

from optest.errors import OptestError
from optest.ops.specs.settings import Settings, read_settings

TABLE = '[tool.optest]\nbackends = ["jax"]\ndevice = "cpu"\nseed = 3\ntimeout = 2.5\n'


@pytest.mark.parametrize("saved", [TABLE.encode(), TABLE.encode("utf-8-sig"), TABLE.replace("\n", "\r\n").encode()])
def test_settings(make_suite, saved):
    assert read_settings(make_suite({"pyproject.toml": saved})) == Settings(("jax",), "cpu", 3, 2.5)


def test_defaults_without_a_file_or_a_table(make_suite):
    assert read_settings(make_suite({})) == read_settings(make_suite({"pyproject.toml": "[project]"})) == Settings()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('backend = ["torch"]', "unknown setting 'backend'; did you mean 'backends'?"),
        ('backends = "torch"', "backends is a list"),
        ('backends = ["pytorch"]', "did you mean 'torch'?"),
        ('device = "gpu"', "unknown device 'gpu'"),
        ('seed = "1"', "seed is a whole number, not '1'"),
        ("timeout = 0", "timeout is a number of seconds"),
        ("device = cpu", "cannot read it"),
    ],
)
def test_a_wrong_setting_is_refused_with_its_line(make_suite, line, cause):
    with pytest.raises(OptestError, match=r"pyproject\.toml:4: ") as refusal:
        read_settings(make_suite({"pyproject.toml": f"[tool.other]\nseed = 1\n[tool.optest]\n{line}\n"}))
    assert cause in str(refusal.value)
