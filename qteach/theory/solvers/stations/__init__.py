"""Solvers for one station."""
