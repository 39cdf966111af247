"""Voilà's renderer, set up to turn one notebook into our page."""

from collections.abc import AsyncIterator
from typing import Any

from jupyter_server.base.handlers import JupyterHandler
from nbformat import NotebookNode
from traitlets.config import Config
from voila.configuration import VoilaConfiguration
from voila.notebook_renderer import NotebookRenderer
from voila.utils import get_page_config

from qteach.serving import scripts


class _NoFiles:
    """Keeps Voilà from inlining pictures: it looks for them in the root, not beside the notebook."""

    def file_exists(self, path: str) -> bool:
        return False


class LessonRenderer(NotebookRenderer):
    """Runs a notebook's cells and yields the page piece by piece. `page` goes to the template."""

    def __init__(self, handler: JupyterHandler, notebook: NotebookNode, page: dict[str, Any]) -> None:
        self._source = notebook
        self._page = page
        self.has_code = any(cell.cell_type == "code" and cell.source.strip() for cell in notebook.cells)
        voila = VoilaConfiguration(template="base", allow_template_override="NO", allow_theme_override="NO")
        super().__init__(
            request_handler=handler,
            voila_configuration=voila,
            traitlet_config=Config(VoilaExporter=Config(anchor_link_text="#")),
            notebook_path="lesson.ipynb",
            template_paths=[str(scripts.TEMPLATE)],
            contents_manager=_NoFiles(),
            kernel_spec_manager=handler.kernel_spec_manager,
            base_url=handler.base_url,
            page_config=self._front_end_settings(handler, voila),
        )
        self.log = handler.log

    def _front_end_settings(self, handler: JupyterHandler, voila: VoilaConfiguration) -> dict[str, Any]:
        # With no MathJax address, Voilà uses the copy that it ships instead of asking a CDN.
        no_cdn = {"mathjax_url": None, "mathjax_config": None}
        settings = get_page_config(handler.base_url, no_cdn, handler.log, voila)
        settings["fullStaticUrl"] = f"{scripts.address(handler.base_url)}/voila"
        settings["fullLabextensionsUrl"] = f"{scripts.address(handler.base_url)}/extensions"
        if not self.has_code:
            settings["federated_extensions"] = []  # the widget manager would look for a kernel
        return settings

    async def load_notebook(self, path: str) -> NotebookNode:
        return await self.fix_notebook(self._source) if self.has_code else self._source

    async def pieces(self, kernel_id: str | None, kernel: Any) -> AsyncIterator[str]:
        """The page's HTML. A notebook with no code needs no kernel."""
        self.resources["page"] = self._page
        self.page_config["kernelId"] = kernel_id
        try:
            async for piece, _ in self.generate_content_generator(kernel_id, kernel):
                yield piece
        finally:
            # Voilà closes its sockets to the kernel only when it reaches the last cell.
            client = getattr(getattr(self, "executor", None), "kc", None)
            if client is not None and client.channels_running:
                client.stop_channels()
