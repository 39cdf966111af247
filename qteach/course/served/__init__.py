"""Lessons with a kernel behind each page: under `qteach serve`, and inside a Jupyter server."""
