"""Reads a listing that runs over several pages."""
