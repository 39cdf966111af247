"""What more than one widget needs."""
