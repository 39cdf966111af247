"""From the text in a column to seconds."""
