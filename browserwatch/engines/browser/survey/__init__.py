"""Lists what a page shows, node by node, and suggests where a missing value has gone."""
