"""A small shop to watch, drawn by script, whose prices and stock move by themselves."""
