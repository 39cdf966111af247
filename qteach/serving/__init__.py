"""Lessons as web pages: `qteach serve`, and the same pages inside a Jupyter server.

Every kernel imports this package on its way up, so it imports nothing itself.
"""


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": "qteach.serving.extension"}]
