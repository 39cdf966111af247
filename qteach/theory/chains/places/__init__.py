"""What each kind of component, and each feature, does to a state of the chain."""
