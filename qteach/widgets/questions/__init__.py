"""Widgets that ask. The kernel marks each answer, and only the browser keeps it."""
