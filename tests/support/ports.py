"""For tests that start a real server on loopback."""

import contextlib
import random
import socket

import httpx


def free_port():
    """Returns a port below those that the system hands out, so that nothing takes it while a server starts."""
    while True:
        port = random.SystemRandom().randrange(20_000, 32_000)
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def answers(url):
    try:
        return httpx.get(url).is_success
    except httpx.TransportError:
        return False
