"""Distributions of times and of the number inside."""
