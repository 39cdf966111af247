"""Figures by class, and by the length of a job."""
