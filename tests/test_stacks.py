import gc
import sys
import threading

from optest.stacks import stacks


def test_no_collection_starts_while_a_stack_is_read():
    interrupted, threshold = set(), gc.get_threshold()

    def nested(depth):
        return nested(depth - 1) if depth else stacks()

    gc.callbacks.append(lambda *_: interrupted.add(sys._getframe(1).f_code.co_name))
    gc.set_threshold(1)
    try:
        frames = nested(200)[threading.get_ident()]
    finally:
        gc.set_threshold(*threshold)
        gc.callbacks.pop()
    assert [frame.f_code.co_name for frame in frames].count("nested") == 201
    assert "walk_stack" not in interrupted
    assert gc.isenabled()
