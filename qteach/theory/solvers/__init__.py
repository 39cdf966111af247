"""Solvers that take a model."""
