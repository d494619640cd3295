"""Runs work on untrusted content within limits of time and memory, and away from the event loop's default executor."""
