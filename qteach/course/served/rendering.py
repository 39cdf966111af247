"""Voilà's executor and exporter, set up to turn one notebook into our page."""

import logging
import time
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import aclosing, suppress
from queue import Empty
from typing import Any

from jupyter_client.asynchronous.client import AsyncKernelClient
from jupyter_client.manager import KernelManager
from nbclient.exceptions import CellExecutionError
from nbconvert.filters import strip_ansi
from nbformat import NotebookNode
from voila.configuration import VoilaConfiguration
from voila.execute import VoilaExecutor, strip_code_cell_warnings
from voila.exporter import VoilaExporter
from voila.utils import get_page_config

from ..notebooks import keys
from ..pages.page import TEMPLATE, Block, Page, prose_as_html
from . import scripts

STARTUP = 120  # Seconds for a kernel to start or be heard, when a whole class arrives at once.
_WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
# Run after the last cell, while the browser is busy starting Voilà. A lesson with no lab imports nothing.
_WARM_UP = """
if "qteach.widgets.lab.painter" in __import__("sys").modules:
    __import__("sys").modules["qteach.widgets.lab.painter"].BqplotPainter.warm_up()
    __import__("scipy.special")  # Or a lab's first interval would wait for it.
"""


async def _connect(client: AsyncKernelClient) -> None:
    """Wait until the kernel can be heard. Jupyter's `wait_for_ready` then idles for another 0.2 s."""
    client.start_channels()
    client.allow_stdin = False
    deadline = time.monotonic() + STARTUP
    while time.monotonic() < deadline and await client.is_alive():
        client.kernel_info()
        with suppress(Empty):
            await client.get_shell_msg(timeout=1)
            await client.get_iopub_msg(timeout=0.2)
            return
    raise RuntimeError("The kernel did not start.")


async def _begin(client: AsyncKernelClient, code: str) -> None:
    """Have the kernel start on some code, and do not wait for it to end."""
    request = client.execute(code, silent=True)
    with suppress(Empty):
        while (await client.get_iopub_msg(timeout=1))["parent_header"].get("msg_id") != request:
            pass


def _blocks(cell: NotebookNode) -> Iterator[Block]:
    if cell.cell_type == "markdown":
        yield Block("prose", prose_as_html(cell.source, cell.get("attachments", {})))
    for output in cell.get("outputs", ()):
        if output.output_type == "stream":
            yield Block("printed", strip_ansi(output.text))
        elif output.output_type == "error":
            yield Block("failure")
        elif output.get("data"):
            yield Block("output", output={**output, "trusted": True}, is_wide=_WIDGET_VIEW in output.data)


class ServedLesson:
    """A notebook on its way to a visitor."""

    def __init__(self, notebook: NotebookNode, page: Page, log: logging.Logger) -> None:
        notebook.cells = keys.public(notebook.cells)
        self._notebook = notebook
        self._page = page
        self._log = log
        self.has_code = any(cell.cell_type == "code" and cell.source.strip() for cell in notebook.cells)

    async def html(self, base_url: str, kernel: KernelManager | None) -> AsyncIterator[str]:
        """The page, piece by piece as its cells run. A notebook with no code needs no kernel."""
        exporter = VoilaExporter(
            template_name="base", template_paths=[str(TEMPLATE)], template_file="served.html.j2"
        )
        async with aclosing(self._cells(kernel)) as cells:
            blocks = (block async for cell in cells for block in _blocks(cell))
            async for piece, _ in exporter.generate_from_notebook_node(
                self._notebook,
                extra_context={"page": self._page, "blocks": blocks},
                page_config=self._front_end_settings(base_url, kernel),
            ):
                yield piece

    def _front_end_settings(self, base_url: str, kernel: KernelManager | None) -> dict[str, Any]:
        # With no MathJax address, Voilà uses the copy that it ships instead of asking a CDN.
        no_cdn = {"mathjax_url": None, "mathjax_config": None}
        settings = get_page_config(base_url, no_cdn, self._log, VoilaConfiguration())
        settings["fullStaticUrl"] = f"{scripts.address(base_url)}/voila"
        settings["fullLabextensionsUrl"] = f"{scripts.address(base_url)}/extensions"
        if kernel is None:
            settings["federated_extensions"] = []  # the widget manager would look for a kernel
        else:
            settings["kernelId"] = kernel.kernel_id
        return settings

    async def _cells(self, kernel: KernelManager | None) -> AsyncGenerator[NotebookNode, None]:
        """Each cell once it has run, up to the first that fails.

        Voilà's own loop goes on to the next cell when the kernel has died or the visitor has left.
        """
        if kernel is None:
            for cell in self._notebook.cells:
                if cell.cell_type == "markdown":
                    yield cell
            return
        executor = VoilaExecutor(self._notebook, km=kernel, iopub_timeout=STARTUP)
        try:
            executor.kc = kernel.client()
            await _connect(executor.kc)
            for index, cell in enumerate(self._notebook.cells):
                cell["outputs"] = []  # a cell that is skipped must not show what was saved with it
                try:
                    yield await executor.execute_cell(cell, None, index, store_history=False)
                except CellExecutionError as error:
                    self._log.error("%s: %s", self._page.title, strip_ansi(str(error)))
                    yield strip_code_cell_warnings(cell)
                    return
            await _begin(executor.kc, _WARM_UP)
        finally:
            if executor.kc is not None:
                executor.kc.stop_channels()
