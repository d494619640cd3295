"""Which addresses a monitor or receiver of an ordinary user may connect to."""

from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

# IPv6 ranges whose last 32 bits are an IPv4 address that a gateway would then connect to.
_CARRYING_IPV4 = (ip_network("64:ff9b::/96"), ip_network("::ffff:0:0/96"), ip_network("::/96"))


@dataclass(frozen=True, slots=True)
class AddressPolicy:
    """Allows public addresses, and the names (with `*`), addresses and networks that `allow_hosts` lists."""

    allow_hosts: tuple[str, ...] = ()

    def permits(self, host: str, address: str) -> bool:
        """Returns whether `host`, which resolved to `address`, may be connected to.

        The caller must connect to that same address, since a second lookup could give another.
        """
        resolved = _unwrap_ipv4(ip_address(address.partition("%")[0]))
        name = host.lower().strip("[]").rstrip(".")
        return _is_public(resolved) or any(_entry_allows(entry, name, resolved) for entry in self.allow_hosts)


def _unwrap_ipv4(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """Returns the IPv4 address that an IPv6 address carries, or else the address itself."""
    if isinstance(address, IPv4Address) or address.is_loopback:
        return address
    if any(address in network for network in _CARRYING_IPV4):
        return IPv4Address(int(address) & 0xFFFFFFFF)
    return address.sixtofour or address


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    is_site_local = isinstance(address, IPv6Address) and address.is_site_local
    return address.is_global and not (address.is_multicast or address.is_reserved or is_site_local)


def _entry_allows(entry: str, name: str, address: IPv4Address | IPv6Address) -> bool:
    with suppress(ValueError):
        return address in ip_network(entry.strip("[]"), strict=False)
    return fnmatchcase(name, entry.lower().rstrip("."))
