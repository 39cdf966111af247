"""Runs the scripts of node/, which compile for Pyodide, try the lessons in it, and typeset maths."""

import json
import re
import subprocess
from pathlib import Path
from typing import Any

from ..refusal import Refusal
from . import downloads

SCRIPTS = Path(__file__).parent / "node"


class NodeScripts:
    """They work in a scratch `folder`, where the pinned npm packages are unpacked."""

    def __init__(self, folder: Path, cache: Path) -> None:
        self._node = downloads.program("node")
        version = subprocess.run([self._node, "--version"], capture_output=True, text=True).stdout.strip()
        if re.match(r"v(\d|1[0-7])\.", version):
            raise Refusal(f"building a site needs Node.js 18 or newer, and this is {version}")
        self.folder = folder
        self.cache = cache
        self.modules = folder / "node_modules"
        downloads.unpack_npm_packages(cache, self.modules)

    def run(self, script: str, **job: Any) -> Any:
        """What node/SCRIPT.js makes of `job`. Both travel as files, since a lesson may print anything."""
        order = self.folder / f"{script}-job.json"
        result = self.folder / f"{script}-result.json"
        order.write_text(json.dumps({"modules": str(self.modules), **job}), encoding="utf-8")
        command = [self._node, str(SCRIPTS / f"{script}.js"), str(order), str(result)]
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace"
        )
        if done.returncode or not result.exists():
            errors = [line.strip() for line in done.stderr.splitlines() if "Error" in line[:80]]
            cause = errors[-1][:200] if errors else f"status {done.returncode}"
            raise Refusal(f"the build could not {script}: {cause}")
        return json.loads(result.read_text(encoding="utf-8"))
