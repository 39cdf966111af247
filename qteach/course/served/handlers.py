"""What a visitor gets at an address in the course: a lesson, a listing, an asset or a notice."""

import asyncio
import mimetypes
from http import HTTPStatus
from pathlib import Path
from typing import Any, TypedDict
from urllib.parse import quote

import nbformat
from jupyter_client.manager import KernelManager
from jupyter_server.auth.decorator import allow_unauthenticated, authorized
from jupyter_server.base.handlers import JupyterHandler
from tornado import web
from tornado.ioloop import IOLoop, PeriodicCallback

from ...widgets.shared.hosting import hosting
from ..notebooks import folders, references
from ..pages.page import TEMPLATES, LecternScript, Page
from . import scripts
from .classroom import ClassFull, Classroom
from .options import seats
from .rendering import ServedLesson

_KEEP_ALIVE = 10_000  # milliseconds; proxies drop a response that stays silent through a slow cell


class ServedFolder(TypedDict):
    """What a `PageHandler` is given."""

    root: Path
    home: str
    classroom: Classroom


class PageHandler(JupyterHandler):
    """Serves the folder `root` at the address `home`."""

    auth_resource = "kernels"

    def initialize(self, root: Path, home: str, classroom: Classroom) -> None:
        self._root = root
        self._home = home
        self._classroom = classroom
        self._streaming: asyncio.Task[None] | None = None
        self._abandoned = False
        self._flush_is_due = False

    @web.authenticated
    @authorized(action="execute")
    async def get(self, address: str) -> None:
        await self._send(address)

    async def _send(self, address: str) -> None:
        path = folders.locate(self._root, address)
        if path is None:
            raise web.HTTPError(404)
        if path.is_dir():
            await self._send_folder(path, address)
        elif path.suffix == ".ipynb":
            await self._send_lesson(path)
        elif await self._may_download(path):
            self._send_asset(path)
        else:
            raise web.HTTPError(404)  # not 403, which would tell a visitor that the file exists

    async def _may_download(self, path: Path) -> bool:
        """Inside a Jupyter server the visitor owns the folder, and can read all of it anyway."""
        return folders.is_asset(self._root, path)

    async def _send_folder(self, folder: Path, address: str) -> None:
        index = folders.locate(self._root, f"{address}/index.ipynb")
        entries = [] if index else folders.contents(self._root, folder)
        if not (index or entries or folder == self._root):
            raise web.HTTPError(404)
        if not self.request.path.endswith("/"):
            # Relative links need the slash.
            self.redirect(f"./{self.request.path.rpartition('/')[2]}/?{self.request.query}".rstrip("?"))
        elif index:
            await self._send_lesson(index)
        else:
            self._send_notice("Lessons", kind="listing", entries=entries)

    def _send_asset(self, path: Path) -> None:
        self.set_header("Content-Type", mimetypes.guess_type(path.name)[0] or "application/octet-stream")
        self.set_header("Cache-Control", "private, no-cache")
        if path.suffix.lower() == ".svg":
            self.set_header("Content-Security-Policy", "sandbox")  # a picture may hold a script
        self.finish(path.read_bytes())

    async def _send_lesson(self, path: Path) -> None:
        log = self._classroom.log
        try:
            notebook = nbformat.read(path, as_version=4)
            lesson = ServedLesson(notebook, self._page(folders.title(notebook, path.stem)), log)
        except Exception as error:  # nbformat has no one error for a file that is not a notebook
            log.error("Cannot read %s as a notebook: %s", path, error)
            self.set_status(500)
            self._send_notice("This lesson cannot be read", kind="unreadable", name=path.name)
            return
        if not lesson.has_code:
            await self._stream(lesson, None)
            return
        try:
            kernel_id = await self._classroom.admit(
                notebook.metadata.get("kernelspec", {}).get("name"),
                path.parent.relative_to(self._root).as_posix(),
                {"QUERY_STRING": self.request.query},
                is_lectern=self._lectern() is not None,
            )
        except ClassFull:
            log.warning("The class is full at %d open lessons.", seats(self._classroom.max_lessons))
            self.set_status(503)
            self.set_header("Retry-After", "20")
            self._send_notice("The class is full", kind="full")
            return
        self._streaming = asyncio.create_task(self._stream(lesson, self.kernel_manager.get_kernel(kernel_id)))
        if self._abandoned:
            self._streaming.cancel()
        await asyncio.wait([self._streaming])
        failure = not self._streaming.cancelled() and self._streaming.exception()
        if failure and not self._abandoned:
            log.error("%s did not open: %s", path.name, failure)
        if failure or self._abandoned:
            await self._classroom.dismiss(kernel_id)
        else:
            self._classroom.expect(kernel_id)

    def _lectern(self) -> LecternScript | None:
        """What the page holds besides, if the visitor is the teacher of a lecture."""
        return None

    async def _stream(self, lesson: ServedLesson, kernel: KernelManager | None) -> None:
        _ = self.xsrf_token  # sets the cookie without which the page's request to end its kernel gets 403
        self.set_header("Cache-Control", "no-store")
        self.set_header("X-Accel-Buffering", "no")  # or nginx holds back the loading state
        # A lesson only waits between cells, where a newline changes nothing.
        keep_alive = PeriodicCallback(lambda: self._send_soon("\n"), _KEEP_ALIVE)
        keep_alive.start()
        try:
            async for piece in lesson.html(self.base_url, kernel):
                self._send_soon(piece)
        finally:
            keep_alive.stop()

    def _send_soon(self, text: str) -> None:
        """The template yields hundreds of scraps. Those that have gathered go out when it next waits."""
        self.write(text)
        if not self._flush_is_due:
            self._flush_is_due = True
            IOLoop.current().add_callback(self._flush_scraps)

    def _flush_scraps(self) -> None:
        self._flush_is_due = False
        if not (self._finished or self._abandoned):
            self.flush()

    def on_connection_close(self) -> None:
        super().on_connection_close()
        self._abandoned = True
        if self._streaming is not None:
            self._streaming.cancel()

    def write_error(self, status_code: int, **kwargs: Any) -> None:
        if status_code == 404:
            self._send_notice("There is no such page", kind="missing")
        else:
            self._send_notice(HTTPStatus(status_code).phrase, kind="error")

    def _page(self, title: str) -> Page:
        theme = self.request.query_arguments.get("theme", [b""])[-1].decode(errors="replace")
        return Page(
            title=title,
            static=scripts.address(self.base_url),
            contents=self._contents_address(),
            hosting=hosting().kind,
            theme=theme if theme in ("light", "dark") else "",
            lectern=self._lectern(),
        )

    def _contents_address(self) -> str:
        """The nearest folder with an index. On Binder that is lessons/, not the server's root."""
        parts = "".join(self.path_args or []).split("/")[:-1]
        while parts and not folders.locate(self._root, "/".join([*parts, "index.ipynb"])):
            parts.pop()
        return self._home + "".join(f"{quote(folder)}/" for folder in parts if folder)

    def _send_notice(self, title: str, **values: object) -> None:
        self.set_header("Content-Type", "text/html; charset=utf-8")
        self.set_header("Cache-Control", "no-store")
        self.finish(TEMPLATES.get_template("notice.html.j2").render(page=self._page(title), **values))


class TokenPageHandler(PageHandler):
    """For `qteach serve`. It asks for the token in place, having no login page to send a visitor to."""

    async def _may_download(self, path: Path) -> bool:
        if not await super()._may_download(path):
            return False
        return await asyncio.to_thread(references.may_serve, self._root, path)

    @allow_unauthenticated
    async def get(self, address: str) -> None:
        if self.current_user:
            await self._send(address)
            return
        self.set_status(403)
        others = [(name, self.get_query_argument(name)) for name in self.request.query_arguments]
        self._send_notice(
            "This course needs a token",
            kind="token",
            wrong="token" in self.request.query_arguments,
            query=[(name, value) for name, value in others if name != "token"],
        )
