import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from optest.errors import OptestError, Place
from optest.ops import deadlines
from optest.ops.expressions import Expression

HANGS = """
    import time

    def spin():
        while True:
            try:
                sum(range(100))
            except Exception:
                pass

    def sleep():
        time.sleep(600)
"""


@pytest.fixture
def evaluate(make_suite, monkeypatch, tmp_path):
    monkeypatch.setattr(deadlines, "LEAST_SECONDS", 0)
    monkeypatch.setattr(sys, "path", [*sys.path])
    make_suite({"reference.py": HANGS})

    def run(text):
        with deadlines.time_limit(0.2):
            return Expression(text, Place("spec.yaml", 4), tmp_path).evaluate({})

    return run


@pytest.mark.parametrize("function", ["spin", "sleep"])
def test_a_reference_that_hangs_is_named(evaluate, function):
    with pytest.raises(OptestError, match=rf"spec.yaml:4: reference.{function}\(\) gave no result.*reference.py:"):
        evaluate(f"reference.{function}()")


def test_also_on_another_thread(evaluate):
    with ThreadPoolExecutor() as pool, pytest.raises(OptestError, match="gave no result"):
        pool.submit(evaluate, "reference.spin()").result()
