"""Validated descriptions of systems: plain data that theory, engine and labs all read."""
