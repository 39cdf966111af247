"""Carrying out a plan's runs, a piece at a time."""
