"""Jupyter widgets and guided lessons for learning queueing."""
