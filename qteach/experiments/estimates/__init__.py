"""From the runs' counters to estimates, and the tests that each must pass to be called reliable."""
