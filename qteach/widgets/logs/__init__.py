"""The widget that takes a student's log."""
