"""The animated diagram of a model."""
