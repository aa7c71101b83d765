"""The socket, and the HTTP server on it."""

import asyncio
import ipaddress
import signal
import socket
from types import FrameType

import uvicorn
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

from bioner_tf.core.errors import BionerError

HEADER_SECONDS = 10
# How long open requests may go on after SIGTERM, and after Ctrl-C.
_SHUTDOWN_SECONDS, _INTERRUPT_SECONDS = 30, 1


class _Connection(H11Protocol):
    """Closes when a request's header takes too long, for which uvicorn has no setting."""

    _timer: asyncio.TimerHandle

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._timer = self.loop.call_later(HEADER_SECONDS, self._close_if_idle)

    def on_response_complete(self) -> None:
        self._timer.cancel()
        self._timer = self.loop.call_later(HEADER_SECONDS, self._close_if_idle)
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def _close_if_idle(self) -> None:
        if self.cycle is None or self.cycle.response_complete:
            self.transport.close()


class _Server(uvicorn.Server):
    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        if sig == signal.SIGINT:
            self.config.timeout_graceful_shutdown = _INTERRUPT_SECONDS
        super().handle_exit(sig, frame)


def listen(host: str, port: int) -> socket.socket:
    """Open the server's socket.

    Args:
        host: a name or an address. Only an address with a colon is IPv6.
        port: 0 takes a free one.
    """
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
    """The URL at which a browser finds `listener`."""
    return f"http://{_address(listener)}:{listener.getsockname()[1]}"


def is_loopback(listener: socket.socket) -> bool:
    """Whether only this machine can reach `listener`."""
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def make_server(app: ASGIApp, listener: socket.socket) -> uvicorn.Server:
    """A server to start with `run([listener])`.

    Args:
        app: the routes.
        listener: the socket from `listen`.
    """
    if is_loopback(listener):
        # A web page could otherwise reach this port by pointing its own name at 127.0.0.1.
        app = TrustedHostMiddleware(app, ["localhost", "127.0.0.1", "[::1]", _address(listener)])
    config = uvicorn.Config(
        app,
        http=_Connection,
        log_config=None,
        access_log=False,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    return _Server(config)


def _address(listener: socket.socket) -> str:
    address = listener.getsockname()[0]
    return f"[{address}]" if listener.family == socket.AF_INET6 else address
