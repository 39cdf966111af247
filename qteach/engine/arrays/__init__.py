"""The fast path: a feed-forward model in arrays, with the event engine's random numbers and totals."""
