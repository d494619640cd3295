"""Turns monitors.yaml into monitors, or into an error that names the file, the line and the fix."""
