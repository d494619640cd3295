"""Leaves a page unrendered while all that it is sent stays the same. Nothing here does I/O."""
