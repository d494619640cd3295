"""The size and time limits of one reading. Past a size limit, it fails as `too_large`."""

RESPONSE_BYTES = 50_000_000
TEXT_CHARACTERS = 10_000_000
ROWS = 100_000
SCROLLS = 200
PDF_PAGES = 2_000
PATTERN_SECONDS = 2.0
