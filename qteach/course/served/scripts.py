"""The scripts, style sheets and fonts of a lesson page, from Voilà, the widget libraries and us.

A page needs megabytes of them, and a class asks for them all at once over one wireless network. So
each is compressed once, and kept by the browser under an address that changes when the file may have.
"""

import gzip
import hashlib
import mimetypes
import os
from functools import cache, lru_cache
from pathlib import Path

import voila
from jupyter_server.auth.decorator import allow_unauthenticated
from tornado import web
from voila.paths import collect_static_paths
from voila.utils import get_voila_labextensions_path

from ..pages.page import STATIC, THEMES

# Stated here because the Windows registry, which `mimetypes` consults, may call these plain text.
_TEXT = {".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8", ".svg": "image/svg+xml"}


@cache
def _folders() -> dict[str, list[Path]]:
    by_part = {
        "page": [STATIC],
        "voila": collect_static_paths(["voila"], "base"),
        "themes": [THEMES],
        "extensions": get_voila_labextensions_path(),  # their file names carry a hash
    }
    return {name: [Path(folder) for folder in folders] for name, folders in by_part.items()}


@cache
def edition() -> str:
    """A fingerprint of Voilà's version and our own files."""
    ours = b"".join(path.read_bytes() for path in sorted(STATIC.glob("*.*")))
    return hashlib.sha256(voila.__version__.encode() + ours).hexdigest()[:10]


def address(base_url: str) -> str:
    """Where these files are, for a page to link to."""
    return f"{base_url}qteach/static/{edition()}"


@lru_cache(maxsize=512)
def _compressed(path: Path) -> bytes:
    return gzip.compress(path.read_bytes(), compresslevel=6)


class ScriptHandler(web.RequestHandler):
    """Serves installed files that are the same for everyone, so it asks for no token."""

    ROUTE = r"qteach/static/\w+/(page|voila|themes|extensions)/((?:[\w@-][\w@.-]*/)*[\w-][\w.-]*)"

    @allow_unauthenticated
    def get(self, part: str, name: str) -> None:
        # The route admits no "..", no escapes and no leading slash, so `name` stays in its folder.
        paths = (folder / name for folder in _folders()[part])
        path = next((path for path in paths if os.path.isfile(path)), None)
        if path is None:
            raise web.HTTPError(404)
        kind = _TEXT.get(path.suffix) or mimetypes.guess_type(name)[0] or "application/octet-stream"
        self.set_header("Content-Type", kind)
        self.set_header("Cache-Control", "public, max-age=2592000, immutable")
        self.set_header("Vary", "Accept-Encoding")
        if path.suffix in _TEXT and "gzip" in self.request.headers.get("Accept-Encoding", ""):
            self.set_header("Content-Encoding", "gzip")
            self.finish(_compressed(path))
        else:
            self.finish(path.read_bytes())

    def compute_etag(self) -> None:
        """No hash of every response: the address already says which version this is."""
