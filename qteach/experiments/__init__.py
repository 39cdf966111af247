"""Replications, confidence intervals, sweeps and self-checks."""
