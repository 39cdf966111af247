"""Exact theory for any small memoryless model, from its Markov chain. See docs/developer/chains.md."""
