"""The picker, in which a user points at a value in a picture of the page."""
