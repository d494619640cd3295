"""These test the rule alone, and make no connection."""

import pytest

from browserwatch.model.address_policy import AddressPolicy

PRIVATE = (
    "127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1 :: ::1 fe80::1%eth0 fd00::1"
)
WRAPPED = "::ffff:127.0.0.1 64:ff9b::10.0.0.1 2002:a00:1:: ::10.0.0.1"


@pytest.mark.parametrize("address", [*PRIVATE.split(), *WRAPPED.split()])
def test_not_public(address):
    assert not AddressPolicy().permits("a.example", address)


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::93.184.216.34"])
def test_public(address):
    assert AddressPolicy().permits("a.example", address)


def test_allow_hosts_takes_names_patterns_and_networks():
    address_policy = AddressPolicy(("Wiki.internal", "*.lab.internal", "10.1.0.0/16"))
    allowed = [("wiki.internal.", "10.9.0.1"), ("a.lab.internal", "10.9.0.1"), ("any.example", "10.1.2.3")]
    refused = [("wiki.internal.a.example", "10.9.0.1"), ("any.example", "10.2.0.1")]
    assert [address_policy.permits(*pair) for pair in allowed + refused] == [True] * 3 + [False] * 2
