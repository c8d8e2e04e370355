import socket
import threading
import tracemalloc

import pytest

from optest.backends.isolation.channel import Channel


@pytest.fixture
def ends():
    first, second = map(Channel, socket.socketpair())
    with first, second:
        yield first, second


@pytest.mark.parametrize("size", [0, 1, 2**22 + 1])
def test_messages_arrive_whole_and_in_order(size, ends):
    messages = [bytes([number]) * size for number in (1, 2)]
    threading.Thread(target=lambda: [ends[0].send(each) for each in messages]).start()
    assert [ends[1].receive(), ends[1].receive()] == messages


def test_a_large_message_is_read_into_one_buffer():
    writer, reader = socket.socketpair()
    sent = (2**23).to_bytes(8, "little") + bytes(2**23)
    threading.Thread(target=writer.sendall, args=(sent,)).start()
    with writer, Channel(reader) as channel:
        tracemalloc.start()
        try:
            assert len(channel.receive()) == 2**23
            assert tracemalloc.get_traced_memory()[1] < 2**23 + 2**14
        finally:
            tracemalloc.stop()


def test_a_closed_end_is_the_end_of_file(ends):
    ends[0].close()
    with pytest.raises(EOFError):
        ends[1].receive()
