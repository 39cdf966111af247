"""Views of a packet network."""
