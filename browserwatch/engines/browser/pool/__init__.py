"""Starts, watches and replaces Chromium, and leases its tabs."""
