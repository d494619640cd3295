"""Checks, schedules, delivers and reloads."""
