"""Our pages in place of Voilà's own inside a Jupyter server, as on Binder and JupyterHub.

Turn it on with `jupyter server extension enable --sys-prefix qteach.serving`. Servers keep that name in
their settings, so this module stays at the top of the package.
"""

import re
from pathlib import Path
from typing import Any

from jupyter_server.serverapp import ServerApp

from .course.served.channels import LeaveHandler
from .course.served.classroom import Classroom
from .course.served.handlers import PageHandler, ServedFolder
from .course.served.scripts import ScriptHandler


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: ServerApp) -> None:
    classroom = Classroom(server.kernel_manager, parent=server)
    settings = server.web_app.settings
    # Jupyter's own pings take up to two minutes to notice a dead connection.
    if not settings.get("websocket_ping_interval"):
        for name, value in classroom.ping_settings.items():
            settings.setdefault(name, value)
    base = re.escape(server.base_url)
    pages = ServedFolder(
        root=Path(server.root_dir).resolve(), home=f"{server.base_url}voila/render/", classroom=classroom
    )
    # Extensions load in alphabetical order and the first route wins, so these come before Voilà's.
    routes: list[Any] = [
        (base + ScriptHandler.ROUTE, ScriptHandler),
        (base + LeaveHandler.ROUTE, LeaveHandler, {"classroom": classroom}),
        (f"{base}voila/render/(.*)", PageHandler, pages),
    ]
    server.web_app.add_handlers(".*$", routes)
