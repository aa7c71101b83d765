"""The socket, and the HTTP server on it."""

import ipaddress
import socket

import uvicorn
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.types import ASGIApp

from bioner_tf.core.errors import BionerError

_SHUTDOWN_SECONDS = 30


def listen(host: str, port: int) -> socket.socket:
    """Only an address with a colon is IPv6."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError, TypeError) as error:
        cause = str(error).partition(" (while")[0]
        raise BionerError(
            f"cannot listen on {host} port {port} ({cause}); choose another --host or --port"
        ) from None
    # asyncio sets this only on sockets that it made. Without it each answer waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def url_of(listener: socket.socket) -> str:
    return f"http://{_address(listener)}:{listener.getsockname()[1]}"


def is_loopback(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def make_server(app: ASGIApp, listener: socket.socket) -> uvicorn.Server:
    """Start it with `run([listener])`."""
    if is_loopback(listener):
        # A web page could otherwise reach this port by pointing its own name at 127.0.0.1.
        app = TrustedHostMiddleware(app, ["localhost", "127.0.0.1", "[::1]", _address(listener)])
    return uvicorn.Server(
        uvicorn.Config(
            app, log_config=None, access_log=False, timeout_graceful_shutdown=_SHUTDOWN_SECONDS
        )
    )


def _address(listener: socket.socket) -> str:
    address = listener.getsockname()[0]
    return f"[{address}]" if listener.family == socket.AF_INET6 else address
