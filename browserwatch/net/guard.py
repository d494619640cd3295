"""Holds connections to an `AddressPolicy`. A name is resolved, checked, and connected to by the checked address."""

import asyncio
import socket
from ipaddress import ip_address

from browserwatch.model.address_policy import AddressPolicy
from browserwatch.model.errors import ReadError
from browserwatch.model.text import one_line


class ForbiddenAddress(ReadError):
    """The host has an address that the policy does not permit."""

    def __init__(self, host: str) -> None:
        super().__init__(
            "forbidden",
            f"{one_line(host, 100)} is not a public address. An administrator can list it in `server.allow_hosts`.",
        )


async def permitted_addresses(address_policy: AddressPolicy, host: str) -> list[str]:
    """Returns the host's addresses. Raises ForbiddenAddress unless the policy permits all of them."""
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    addresses = list(dict.fromkeys(str(info[4][0]) for info in found))
    if all(address_policy.permits(host, address) for address in addresses):
        return addresses
    if host not in addresses and all(ip_address(address).is_unspecified for address in addresses):
        raise OSError(f"{host} is blocked by the name server")  # as advert blockers do
    raise ForbiddenAddress(host)
