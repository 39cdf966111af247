"""A class's own log: from the file as it was saved to arrivals, services and sessions."""
