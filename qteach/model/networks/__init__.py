"""Packet networks: nodes, cables, flows and routes."""
