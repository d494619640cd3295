"""The sitemaps and lists of links that `for_each` follows."""
