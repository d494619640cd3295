"""Watches pages that only a browser can read."""

__version__ = "0.1.0"
