"""Sends the queued alerts: `deliverer` runs a `courier` for each receiver, at the pace that `times` sets."""
