"""A lab without widgets: its settings, its live runs, their refining, and views that return records."""
