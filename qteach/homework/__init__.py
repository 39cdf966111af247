"""Homework without widgets: each student's numbers, the kinds of problem, and their keys."""
