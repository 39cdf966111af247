"""A figure against a parameter."""
