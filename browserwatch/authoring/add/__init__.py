"""The `add` command: from an address, and a text that it shows, to a working monitor."""
