"""One page in one tab: loading it, tracking its requests, waiting for it and querying it."""
