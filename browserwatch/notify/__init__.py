"""Turns notices into messages, and sends them."""
