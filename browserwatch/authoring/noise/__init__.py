"""Compares several renderings of a page, and suggests rules that silence what moves by itself."""
