"""The rules behind `add`, `noise`, the picker, and hints on where a value went. All work on a survey of the page."""
