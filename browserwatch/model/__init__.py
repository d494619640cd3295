"""Frozen types and pure rules. Nothing here does I/O or reads the clock."""
