"""Turns what a page gave into text, numbers and product data. Nothing here does I/O."""
