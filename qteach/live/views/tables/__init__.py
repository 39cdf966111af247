"""Figures and events in tables."""
