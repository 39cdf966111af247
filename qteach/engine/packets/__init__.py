"""Packet networks, built from the core's parts."""
