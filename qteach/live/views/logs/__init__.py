"""Views of a class's log."""
