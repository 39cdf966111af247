"""Lessons as web pages: `qteach serve`, and the same pages inside a Jupyter server.

This file imports nothing, so that the command line can refuse bad input before Voilà has loaded.
"""


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": "qteach.serving.extension"}]
