"""The engine that renders a page in Chromium."""
