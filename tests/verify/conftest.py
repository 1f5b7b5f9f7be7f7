import os
import select
import socket

import pytest

from refine_replay.settings import Settings
from refine_replay.verify.render import Renderer


@pytest.fixture(scope="session")
def browser_settings():
    return Settings(browser=os.environ.get("REFINE_REPLAY_BROWSER", ""))


@pytest.fixture(scope="session")
def renderer(browser_settings):
    with Renderer(browser_settings) as shared:
        yield shared


class Listener:
    """A TCP and a UDP port on loopback. The kernel holds whatever arrives until `was_reached` asks."""

    def __init__(self):
        self.tcp = socket.create_server(("127.0.0.1", 0))
        self.udp = socket.socket(type=socket.SOCK_DGRAM)
        self.udp.bind(("127.0.0.1", 0))
        self.port, self.udp_port = self.tcp.getsockname()[1], self.udp.getsockname()[1]

    def was_reached(self):
        return bool(select.select([self.tcp, self.udp], [], [], 0.3)[0])


@pytest.fixture
def listener():
    opened = Listener()
    with opened.tcp, opened.udp:
        yield opened
        socket.create_connection(("127.0.0.1", opened.port)).close()
        assert opened.was_reached(), "the listener would not have noticed a visit"
