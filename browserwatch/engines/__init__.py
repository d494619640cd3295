"""Owns Playwright and the HTTP client: turns a monitor and a plan into a reading."""
