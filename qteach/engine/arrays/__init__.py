"""The fast path: a plain model in arrays, with the event engine's random numbers and totals."""
