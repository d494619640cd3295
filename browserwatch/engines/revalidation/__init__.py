"""Asks for a recording's inputs again without a browser, and says whether all are the same."""
