"""Holds a monitor to its `reach`. A name is resolved once, checked, and connected to by that address."""

import asyncio
import socket
from contextlib import suppress
from ipaddress import ip_address

from browserwatch.model.address_policy import AddressPolicy
from browserwatch.model.errors import Failure, ReadError
from browserwatch.model.text import one_line

_ADDRESS_LENGTHS = {1: 4, 4: 16}
_GRANTED, _REFUSED = b"\5\0\0\1" + bytes(6), b"\5\2\0\1" + bytes(6)


async def permitted_addresses(address_policy: AddressPolicy, host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    addresses = list(dict.fromkeys(str(info[4][0]) for info in found))
    if all(address_policy.permits(host, address) for address in addresses):
        return addresses
    if host not in addresses and all(ip_address(address).is_unspecified for address in addresses):
        raise OSError(f"{host} is blocked by the name server")  # as advert blockers do
    raise ReadError(
        "forbidden",
        f"{one_line(host, 100)} is not a public address. An administrator can list it in `server.allow_hosts`.",
    )


class GuardProxy:
    """A SOCKS5 proxy for one tab, so that every connection passes here: redirects, frames, sockets and workers."""

    def __init__(self, address_policy: AddressPolicy) -> None:
        self._address_policy = address_policy
        self._connections = set[asyncio.StreamWriter]()
        self.refusal: Failure | None = None

    async def start(self) -> str:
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
            far_reader, far_writer = await self._connect(*await _request(reader, writer))
            opened.append(far_writer)
            writer.write(_GRANTED)
            await asyncio.gather(_pipe(reader, far_writer), _pipe(far_reader, writer))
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


async def _request(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> tuple[str, int]:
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
