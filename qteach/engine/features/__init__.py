"""What the core knows nothing of. Each feature joins it at named points."""
