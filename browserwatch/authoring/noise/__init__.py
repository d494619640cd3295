"""From several renderings of a page to the rules that silence what moves by itself."""
