"""Several visitors on one real server."""

import time
from io import BytesIO

import numpy as np
import psutil
import pytest

from benchmarks.classroom import marker, own_pictures
from benchmarks.server import serve
from benchmarks.visitor import Visitor


@pytest.fixture(scope="module")
def server(private_cache):
    """One that keeps an abandoned visit for only eight seconds."""
    with serve(STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL="1") as running:
        yield running


def test_visitors_see_their_own_data_and_nobody_elses(server):
    visitors = [Visitor(server) for _ in range(3)]
    for number in (0, 1):
        # The same pictures under other names, so that a cache keyed on too little would mix them up.
        content = own_pictures(0).replace(marker(0).encode(), marker(number).encode())
        visitors[number].load(f"{marker(number)}.zip", content)
    for visitor in visitors:
        visitor.received.clear()
    for page in ("data", "review"):
        for visitor in visitors:
            visitor.go(page)
            assert visitor.wait()

    seen = [[marker(number).encode() in visitor.received for number in (0, 1)] for visitor in visitors]
    assert seen == [[True, False], [False, True], [False, False]]
    assert [b"gray-badge[demo]" in visitor.received for visitor in visitors] == [False, False, True]
    assert [visitor.errors for visitor in visitors] == [[], [], []]
    for visitor in visitors:
        visitor.close()


def test_a_poll_that_left_the_browser_before_a_change_of_page_does_not_change_it_back(server, monkeypatch):
    visitor, messages = Visitor(server), []
    receive = visitor._receive
    monkeypatch.setattr(visitor, "_receive", lambda: messages.append(receive()) or messages[-1])
    visitor.go("data")
    channel = next(message.delta.fragment_id for message in messages if message.delta.fragment_id)
    old = visitor._page_hash
    visitor.go("learn")
    new, visitor._page_hash = visitor._page_hash, old
    visitor._run(fragment=channel)
    last = [message for message in messages if message.HasField("new_session")][-1]
    assert last.metadata.run.fragment_ids == [channel] and last.new_session.page_script_hash == new != old
    visitor.close()


def test_an_abandoned_visit_gives_its_memory_back(server):
    features = np.random.default_rng(0).random((5000, 2000), dtype=np.float32)
    table = BytesIO()
    np.savez(table, features=features, labels=np.arange(5000) % 2)
    visitor, process = Visitor(server), psutil.Process(server.pid)
    visitor.load("large.npz", table.getvalue())
    assert not visitor.errors
    assert b"5,000 to train on" in visitor.received
    held = process.memory_info().rss

    visitor.close()
    deadline = time.monotonic() + 60
    # Both the upload and the features that were read from it must go.
    while process.memory_info().rss > held - 1.8 * features.nbytes:
        assert time.monotonic() < deadline, "the visit was not released"
        time.sleep(0.2)
