"""The address guard, for aiohttp."""

from socket import AF_INET, AF_INET6

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from aiohttp.connector import Connection
from aiohttp.tracing import Trace

from browserwatch.model.address_policy import AddressPolicy
from browserwatch.net.guard import permitted_addresses


class GuardedConnector(aiohttp.TCPConnector):
    """Connects only to addresses that the policy permits, and raises ForbiddenAddress for any other.

    Give its requests no proxy, which would connect on their behalf.
    """

    def __init__(self, address_policy: AddressPolicy) -> None:
        super().__init__(resolver=_GuardedResolver(address_policy))
        self._address_policy = address_policy

    async def connect(
        self, req: aiohttp.ClientRequest, traces: list[Trace], timeout: aiohttp.ClientTimeout
    ) -> Connection:
        # aiohttp doesn't ask the resolver about a host that looks like an IP address.
        await permitted_addresses(self._address_policy, req.url.raw_host or "")
        return await super().connect(req, traces, timeout)


class _GuardedResolver(AbstractResolver):
    """Checks the very addresses that will be connected to, as a name can resolve differently each time."""

    def __init__(self, address_policy: AddressPolicy) -> None:
        self._address_policy = address_policy

    async def resolve(self, host: str, port: int = 0, family: int = 0) -> list[ResolveResult]:
        return [
            ResolveResult(
                hostname=host, host=address, port=port, family=AF_INET6 if ":" in address else AF_INET, proto=0, flags=0
            )
            for address in await permitted_addresses(self._address_policy, host)
        ]

    async def close(self) -> None:
        """Does nothing, as the resolver holds no resources."""
