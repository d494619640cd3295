"""What the first check after an edit does: restore earlier baselines, and read by the old settings once more."""
