"""Formulas that take numbers or arrays, and know nothing of models."""
