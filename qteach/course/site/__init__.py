"""Lessons as static files, whose Python runs in the student's browser: `qteach build`.

The modules here run on the teacher's machine, and so do the scripts of node/. Those of static/ run in the
student's page, and browser/ is the Python that Pyodide runs there.
"""
