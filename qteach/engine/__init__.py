"""Simulation. Read `clock`, then `parts`, then `simulation`; the rest builds on those three."""
