"""One kernel for each open lesson: how many there may be, and when each one goes."""

import asyncio
import math
import os
import time
import uuid
from contextlib import suppress
from typing import Any

from jupyter_core.utils import ensure_async
from tornado.ioloop import PeriodicCallback
from traitlets import Enum, Float, Int
from traitlets.config import LoggingConfigurable

from .options import GRACE, MAX_LESSONS, seats

# A pool of BLAS threads in every kernel costs memory and start-up time, and the class shares the cores.
_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
_SEAT_WAIT = 1.5  # seconds
_TURN = 4  # seconds after which a lesson that is slow to open lets the next one begin
_TURN_WAIT = 40  # seconds after which a page goes out of turn, for a proxy gives up after a minute
_FETCHING = 45  # seconds for a page to fetch its scripts over a crowded network


class ClassFull(Exception):
    """Every seat is taken."""


class Classroom(LoggingConfigurable):
    """Starts the kernels of lesson pages, and ends those whose page has gone.

    A page counts as present while its websocket answers pings, which a browser does even for an idle
    or hidden tab. Jupyter's own culler goes by activity, and would also end the kernels of notebooks
    that are open in JupyterLab on the same server.
    """

    max_lessons = Int(MAX_LESSONS, min=1, help="Lessons open at once.").tag(config=True)
    grace = Float(GRACE, min=1, help="Seconds to wait for a lost connection to return.").tag(config=True)
    charts = Enum(["bqplot", "svg"], None, allow_none=True, help="What draws the labs' charts.").tag(
        config=True
    )

    def __init__(self, kernels: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._kernels = kernels
        self._deadlines: dict[str, float] = {}  # by kernel id: when it goes if no page is connected
        self._starting = 0
        # Thirty kernels started at once would all be ready last, and would stall the labs already open.
        self._cores = asyncio.Semaphore(os.cpu_count() or 1)
        self._turns: set[str] = set()  # the kernels that hold a core
        self._rounds = PeriodicCallback(self.make_round, 1000 * min(2, self.grace / 4))

    @property
    def ping_settings(self) -> dict[str, float]:
        """Jupyter server settings, in milliseconds, that notice a dead connection within the grace."""
        return {"ws_ping_interval": 1000 * self.grace * 2 / 9, "ws_ping_timeout": 1000 * self.grace * 2 / 3}

    def _is_full(self) -> bool:
        seated = sum(kernel_id in self._kernels for kernel_id in self._deadlines)
        return seated + self._starting >= seats(self.max_lessons)

    async def admit(
        self, kernel_name: str | None, folder: str, environment: dict[str, str], *, is_lectern: bool = False
    ) -> str:
        """Start a kernel in `folder` and return its id, or raise `ClassFull`. A lectern never waits."""
        # A student who follows a link gives up one seat and asks for the next at the same moment.
        patience = time.monotonic() + _SEAT_WAIT
        while self._is_full() and not is_lectern:
            if time.monotonic() > patience:
                raise ClassFull
            await asyncio.sleep(0.05)
        self._starting += 1
        kernel_id = str(uuid.uuid4())
        try:
            if not is_lectern:
                await self._take_turn(kernel_id)
            # A notebook remembers the kernel of the machine that it was written on.
            if kernel_name not in await ensure_async(self._kernels.kernel_spec_manager.get_all_specs()):
                kernel_name = self._kernels.default_kernel_name
            env = {**_ONE_THREAD, **os.environ, **environment, "QTEACH_PICTURES": "off"}
            if self.charts:
                env["QTEACH_CHARTS"] = self.charts
            await ensure_async(
                self._kernels.start_kernel(kernel_id=kernel_id, kernel_name=kernel_name, path=folder, env=env)
            )
        finally:
            self._starting -= 1
        # A restarted kernel would have none of the page's widgets, and the page could not tell.
        self._kernels.get_kernel(kernel_id).stop_restarter()
        self._deadlines[kernel_id] = math.inf
        if not self._rounds.is_running():
            self._rounds.start()
        return kernel_id

    async def _take_turn(self, kernel_id: str) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._cores.acquire(), _TURN_WAIT)
            self._turns.add(kernel_id)
            asyncio.get_running_loop().call_later(_TURN, self._end_turn, kernel_id)

    def _end_turn(self, kernel_id: str) -> None:
        if kernel_id in self._turns:
            self._turns.remove(kernel_id)
            self._cores.release()

    def expect(self, kernel_id: str) -> None:
        """Start the clock for a page that has been sent. It has scripts to fetch before it connects."""
        self._end_turn(kernel_id)
        if kernel_id in self._deadlines:
            self._deadlines[kernel_id] = time.monotonic() + _FETCHING + self.grace

    def is_expected(self, kernel_id: str) -> bool:
        """Whether this is the kernel of a page that has been sent in full."""
        return self._deadlines.get(kernel_id, math.inf) < math.inf

    async def dismiss(self, kernel_id: str) -> None:
        """Free a lesson's seat at once, and end its kernel."""
        self._end_turn(kernel_id)
        if self._deadlines.pop(kernel_id, None) is not None and kernel_id in self._kernels:
            await ensure_async(self._kernels.shutdown_kernel(kernel_id, now=True))

    async def make_round(self) -> None:
        """End the kernels that have died or have been left."""
        await asyncio.gather(*(self._look_in_on(kernel_id) for kernel_id in list(self._deadlines)))

    async def _look_in_on(self, kernel_id: str) -> None:
        if kernel_id not in self._kernels or kernel_id not in self._deadlines:
            self._deadlines.pop(kernel_id, None)
        elif not await ensure_async(self._kernels.get_kernel(kernel_id).is_alive()):
            self.log.warning("The kernel of an open lesson died.")
            await self.dismiss(kernel_id)
        elif self._kernels.kernel_model(kernel_id)["connections"] > 0:
            self._deadlines[kernel_id] = time.monotonic() + self.grace
        elif time.monotonic() > self._deadlines[kernel_id]:
            await self.dismiss(kernel_id)
