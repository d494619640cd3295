"""Helps to write monitors: `add`, `noise` and the picker. It looks at pages outside any check."""
