"""Opening the socket that a server listens on."""

import errno
import ipaddress
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from .._util.errors import SrldbError


@contextmanager
def listening(host: str, port: int) -> Iterator[socket.socket]:
    """Yield a listening socket. Port 0 picks a free port, and a name with several addresses gets its IPv4 one."""
    if not 0 <= port <= 65535:
        raise SrldbError(f"The port must be from 0 to 65535, not {port}.")
    try:
        family, kind, protocol, _, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
    except (socket.gaierror, UnicodeError) as error:
        raise SrldbError(f"The host '{host}' is unknown. Give --host an address of this machine.") from error
    # socket.create_server omits the protocol. asyncio then keeps Nagle's algorithm on, which adds 40 ms to a reply.
    with socket.socket(family, kind, protocol) as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            listener.bind(address)
            listener.listen()
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                raise SrldbError(f"Port {port} of {host} is already in use. Choose another with --port.") from error
            raise SrldbError(f"The server cannot listen on port {port} of {host}: {error.strerror}.") from error
        yield listener


def is_local(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
