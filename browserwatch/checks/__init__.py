"""One check of a monitor: read the page, decide what it means, and store the result."""
