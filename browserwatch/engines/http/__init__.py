"""The engine that reads an address with one request and no browser."""
