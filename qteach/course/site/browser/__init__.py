"""The Python that runs in a student's browser, in place of a Jupyter kernel."""
