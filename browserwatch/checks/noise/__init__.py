"""Finds what moves on a page by itself, so that comparing can leave it out. Nothing here does I/O."""
