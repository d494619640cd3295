"""Holds a tab to its monitor's address policy, by making all of its connections for it."""

import asyncio
from contextlib import suppress
from ipaddress import ip_address

from browserwatch.model.address_policy import AddressPolicy
from browserwatch.model.errors import Failure, ReadError
from browserwatch.net.guard import permitted_addresses

_ADDRESS_LENGTHS = {1: 4, 4: 16}
_GRANTED, _REFUSED = b"\5\0\0\1" + bytes(6), b"\5\2\0\1" + bytes(6)


class GuardProxy:
    """A SOCKS5 proxy for one tab, so that every connection passes here: redirects, frames, sockets and workers."""

    def __init__(self, address_policy: AddressPolicy) -> None:
        self._address_policy = address_policy
        self._connections = set[asyncio.StreamWriter]()
        self.refusal: Failure | None = None

    async def start(self) -> str:
        """Starts listening on loopback, and returns the proxy's URL."""
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        return f"socks5://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"

    def close(self) -> None:
        self._server.close()
        for connection in self._connections:
            connection.close()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        opened = [writer]
        self._connections.add(writer)
        try:
            remote_reader, remote_writer = await self._connect(*await _read_request(reader, writer))
            opened.append(remote_writer)
            writer.write(_GRANTED)
            await asyncio.gather(_pipe(reader, remote_writer), _pipe(remote_reader, writer))
        except ReadError as error:
            self.refusal = self.refusal or error.failure
            writer.write(_REFUSED)
        except (OSError, ValueError, asyncio.IncompleteReadError):
            writer.write(_REFUSED)
        finally:
            self._connections.discard(writer)
            for connection in opened:
                connection.close()

    async def _connect(self, host: str, port: int) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        *others, last = await permitted_addresses(self._address_policy, host)
        for address in others:
            with suppress(OSError):
                return await asyncio.wait_for(asyncio.open_connection(address, port), 3)
        return await asyncio.open_connection(last, port)


async def _read_request(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> tuple[str, int]:
    """Does the SOCKS5 handshake, and returns the host and port that the browser asks for."""
    _, methods = await reader.readexactly(2)
    await reader.readexactly(methods)
    writer.write(b"\5\0")
    *_, kind = await reader.readexactly(4)
    if kind in _ADDRESS_LENGTHS:
        host = str(ip_address(await reader.readexactly(_ADDRESS_LENGTHS[kind])))
    else:
        host = (await reader.readexactly((await reader.readexactly(1))[0])).decode("ascii").strip("[]")
    return host, int.from_bytes(await reader.readexactly(2))


async def _pipe(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(OSError):
        while chunk := await reader.read(65536):
            writer.write(chunk)
            await writer.drain()
    writer.close()
