"""How `qteach serve` starts kernels. Inside a Jupyter server, that server's own manager does it."""

import logging
import os
import sys
from pathlib import Path
from typing import Any

import zmq
from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager
from traitlets.config import Config

from .channels import WIDGET_MESSAGES


class _ThisPython(KernelSpecManager):
    """Runs every lesson on the server's own Python: a user's "python3" kernel may have no qteach."""

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        # By path, so that a lesson imports only what it uses.
        argv = [sys.executable, str(Path(__file__).with_name("kernel.py")), "-f", "{connection_file}"]
        return KernelSpec(argv=argv, language="python", display_name="Python 3")

    def get_all_specs(self) -> dict[str, Any]:
        return {"python3": {"spec": self.get_kernel_spec("python3").to_dict()}}


class LessonKernels(AsyncMappingKernelManager):
    """Lean kernels that work in `folder`, keep their sockets in `runtime` and take only widget messages."""

    def __init__(self, folder: Path, runtime: str, log: logging.Logger) -> None:
        config = Config()
        # Socket files are private to this user, and cannot collide as ports do when a class arrives at once.
        # Their paths may have about a hundred characters, of which the kernel's name takes fifty.
        if sys.platform != "win32" and len(os.fsencode(runtime)) < 50:
            config.KernelManager.transport = "ipc"
        super().__init__(
            config=config,
            log=log,
            root_dir=str(folder),
            connection_dir=runtime,
            kernel_spec_manager=_ThisPython(),
            allowed_message_types=WIDGET_MESSAGES,
        )
        # ZeroMQ's default of 1023 sockets would run out at about 250 lessons.
        self.context.set(zmq.MAX_SOCKETS, self.context.get(zmq.SOCKET_LIMIT))

    def start_watching_activity(self, kernel_id: str) -> None:
        """Jupyter would decode a second copy of every message here, for a culler that we do not use."""
        kernel: Any = self.get_kernel(kernel_id)
        kernel.execution_state = "idle"  # a websocket waits while this says "starting"
