"""Charts against simulated time."""
