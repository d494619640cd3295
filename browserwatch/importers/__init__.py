"""Turns other tools' files into monitors, and lists all that could not be carried over. One module per format."""
