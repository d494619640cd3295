"""Owns the database: checks, baselines, pictures, sign-ins and pending alerts."""
