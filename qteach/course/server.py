"""`qteach serve`: a Voilà server with only the routes that a lesson needs."""

import asyncio
import contextlib
import errno
import hashlib
import ipaddress
import logging
import os
import re
import secrets
import signal
import socket
import sys
import tempfile
import threading
import webbrowser
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from jupyter_server.auth.authorizer import AllowAllAuthorizer
from jupyter_server.auth.identity import PasswordIdentityProvider
from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection
from jupyter_server.services.kernels.handlers import KernelHandler
from tornado import httpserver, netutil, web
from tornado.ioloop import PeriodicCallback
from traitlets.config import Config

from .lecture import limits
from .lecture.addresses import http_origin, own_address
from .lecture.hall import BEAT, Hall
from .lecture.routes import LecturePageHandler, lecture_routes
from .refusal import Refusal
from .served.channels import KERNEL_ID, LeaveHandler, WidgetSocket
from .served.classroom import Classroom
from .served.handlers import ServedFolder, TokenPageHandler
from .served.manager import LessonKernels
from .served.options import ServeOptions, seats
from .served.scripts import ScriptHandler

IDLE = 15  # Seconds for which an unused connection is kept. Each browser would hold six for minutes.
WAKE = 500  # Milliseconds. On Windows a signal does not wake an idle loop, so Ctrl+C would go unheard.

log = logging.getLogger("qteach")


def serve(options: ServeOptions) -> None:
    """Serve until interrupted. Raises `Refusal` if the address cannot be had."""
    sockets = _listen(options.ip, options.port)
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    # Tornado warns of every 404, and would bury what a teacher needs to see.
    logging.getLogger("tornado").setLevel(logging.ERROR)
    _allow_many_sockets()
    with (
        tempfile.TemporaryDirectory(prefix="qteach-", ignore_cleanup_errors=True) as runtime,
        # ZeroMQ needs a selector loop, which is not the default on Windows.
        asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner,
    ):
        runner.run(_run(options, sockets, runtime))


def _listen(ip: str, port: int) -> list[socket.socket]:
    if not ip.strip():
        raise Refusal("--ip is empty; use 127.0.0.1 for this machine, or 0.0.0.0 for the network")
    try:
        return netutil.bind_sockets(port, ip, backlog=1024)
    except (OSError, UnicodeError) as error:
        code = getattr(error, "errno", None)
        if code == errno.EADDRINUSE:
            raise Refusal(f"port {port} is in use; choose another with --port") from error
        if code == errno.EACCES:
            raise Refusal(f"you may not listen on port {port}; choose another with --port") from error
        raise Refusal(f"{ip} is not an address of this machine; try --ip 127.0.0.1") from error


def _allow_many_sockets() -> None:
    """Each lesson takes about fifteen file descriptors, and macOS allows a process 256 unless it asks."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        for wanted in (hard, 10_240):  # macOS refuses its own hard limit, "unlimited"
            with contextlib.suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


def _cookie_secret(token: str) -> bytes:
    """From the token, so that a browser stays let in after a restart, until the token is changed."""
    if not token:
        return os.urandom(32)
    return hashlib.pbkdf2_hmac("sha256", token.encode(errors="replace"), b"qteach cookie", 200_000)


def _application(options: ServeOptions, kernels: LessonKernels, hall: Hall | None) -> web.Application:
    classroom = Classroom(
        kernels, max_lessons=options.max_lessons, grace=options.grace, charts=options.charts, log=log
    )
    identity = PasswordIdentityProvider(token=options.token, log=log)
    base = re.escape(options.base_url)
    pages = ServedFolder(root=options.folder, home=options.base_url, classroom=classroom)
    routes: list[Any] = [
        (base + ScriptHandler.ROUTE, ScriptHandler),
        (f"{base}api/kernels/{KERNEL_ID}", KernelHandler),
        (f"{base}api/kernels/{KERNEL_ID}/channels", WidgetSocket, {"classroom": classroom}),
        (base + LeaveHandler.ROUTE, LeaveHandler, {"classroom": classroom}),
    ]
    any_page = f"{base}(?:voila/render/)?(.*)"
    if hall:
        routes += [*lecture_routes(hall, pages), (any_page, LecturePageHandler, {"hall": hall, **pages})]
    else:
        routes.append((any_page, TokenPageHandler, pages))
    routes.append((f"(?:{base[:-1]}|/)", web.RedirectHandler, {"url": options.base_url, "permanent": False}))
    settings: dict[str, Any] = {
        "base_url": options.base_url,
        "allow_remote_access": True,  # a reverse proxy passes on its own host name
        "cookie_secret": _cookie_secret(options.token),
        "xsrf_cookies": True,
        "identity_provider": identity,
        "authorizer": AllowAllAuthorizer(identity_provider=identity),
        "kernel_manager": kernels,
        "kernel_spec_manager": kernels.kernel_spec_manager,
        "kernel_websocket_connection_class": ZMQChannelsWebsocketConnection,
        # The rate limit guards against floods of print(), and would silently drop widget updates.
        "config": Config(ZMQChannelsWebsocketConnection=Config(limit_rate=False)),
        "log_function": lambda handler: None,  # an access log would record the token
        **classroom.ping_settings,
    }
    return web.Application(routes, **settings)


def link(options: ServeOptions, host: str, port: int) -> str:
    """The address of the first page, with the token if there is one."""
    query = f"?{urlencode({'token': options.token})}" if options.token else ""
    return f"{http_origin(host, port)}{options.base_url}{query}"


def origin(host: str, port: int) -> str:
    """How another machine names a server that listens on the numeric address `host`, or "" if none can."""
    address = ipaddress.ip_address(host)
    if address.is_loopback:
        return ""
    return http_origin(socket.gethostname() if address.is_unspecified else host, port)


def announcement(options: ServeOptions, host: str, port: int) -> list[str]:
    """What to tell the teacher about a server that listens on the numeric address `host`."""
    address = ipaddress.ip_address(host)
    name = socket.gethostname() if address.is_unspecified else host
    lines = [f"Serving {options.folder} at {link(options, name, port)}"]
    if address.is_loopback:
        lines.append("Only this machine can connect. To let a class in, add --ip 0.0.0.0.")
    elif options.token:
        lines.append("Anyone who can reach this machine and has the token can open the lessons.")
        lines.append("The connection is not encrypted, so others on the network may see the token.")
    else:
        lines.append("Anyone who can reach this machine can open the lessons. Add --token to ask for one.")
    most = seats(options.max_lessons)
    why = "" if most == options.max_lessons else ", which is all that Windows allows one server"
    return [*lines, f"Up to {most} lessons can be open at once{why}. Ctrl+C stops the server."]


async def _run(options: ServeOptions, sockets: list[socket.socket], runtime: str) -> None:
    host, port = sockets[0].getsockname()[:2]
    hall = None
    if options.lecture:
        hall = Hall(host, port, options.base_url, options.token)
        # A phone that can reach the room can reach the lessons too, which hold the answers.
        token = options.token or secrets.token_hex(8)
        options = replace(options, token=token, max_lessons=limits.most_lessons(options.max_lessons))
        PeriodicCallback(hall.beat, BEAT).start()
    kernels = LessonKernels(options.folder, runtime, log)
    # No request has a body to speak of, so a visitor gets no room to fill the server's memory with one.
    server = httpserver.HTTPServer(
        _application(options, kernels, hall),
        max_body_size=65_536,
        xheaders=True,
        idle_connection_timeout=IDLE,
    )
    server.add_sockets(sockets)

    stop = asyncio.Event()
    loop = asyncio.get_running_loop()
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        # Under nohup, SIGHUP is ignored and should stay so.
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), lambda *_: loop.call_soon_threadsafe(stop.set))
    PeriodicCallback(lambda: None, WAKE).start()

    # Every kernel inherits these, for the sandbox's links: see widgets/shared/hosting.py.
    os.environ["QTEACH_ORIGIN"] = origin(host, port)
    os.environ["QTEACH_ASKS_TOKEN"] = "yes" if options.token else ""
    lines = announcement(options, host, port)
    if hall:
        lines += hall.announcement()
    print("\n".join(lines), flush=True)
    if options.open_browser:
        here = hall.lectern_link() if hall else link(options, own_address(host), port)
        threading.Thread(target=webbrowser.open, args=[here], daemon=True).start()
    try:
        await stop.wait()
    finally:
        server.stop()
        await kernels.shutdown_all(now=True)
