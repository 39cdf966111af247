"""Notebooks for a class: served, built as a site, put to a lecture room, and marked."""
