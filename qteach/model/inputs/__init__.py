"""Checks and readers for what people give us: single values, typed numbers and columns."""
