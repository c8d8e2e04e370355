import json

import pytest

from optest.gate.changes import changes
from optest.gate.entries import Entry, Key

KEY = Key("torch", "torch", "cpu", "relu", "float32")


@pytest.mark.parametrize(
    ("name", "now", "hardware", "fails"),
    [
        ("batch_invariant", "broken", "AVX2", True),
        ("batch_invariant", "rarely broken", "AVX2", False),
        ("batch_invariant", "broken", "AVX512", False),
        ("batch_invariant", None, "", True),
        ("deterministic", "broken", "AVX512", True),
    ],
)
def test_a_lost_property_fails_unless_luck_or_other_hardware_explains_it(name, now, hardware, fails):
    old = Entry("supported", properties={name: "kept"}, hardware="AVX2")
    new = Entry("supported", properties={name: now} if now else {}, hardware=hardware)
    assert any(each.worse for each in changes(KEY, old, new)) == fails


def test_an_update_records_a_property_that_is_no_longer_rarely_broken(project):
    locked = project.lock.read_text()
    assert '"deterministic": "kept"' in locked
    project.lock.write_text(locked.replace('"deterministic": "kept"', '"deterministic": "rarely broken"'))
    project.run()
    assert project.gate("--update")[0] == 0
    assert json.loads(project.lock.read_text()) == json.loads(locked)
