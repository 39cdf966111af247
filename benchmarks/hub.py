"""The memory of a course on a real JupyterHub, on loopback. Each student needs about 0.25 GB.

python benchmarks/hub.py [--students 30] [--lesson FILE]
"""

import argparse
import contextlib
import http.client
import json
import os
import random
import secrets
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np
import psutil
from served import Server, cpu_seconds
from student import PATIENCE, Student

PLAYING = 45  # Seconds for which each student plays, before leaving the tab open.
NEEDED = 2.6e8  # Bytes a student, rounded up.
TOKEN = secrets.token_hex()
CONFIG = """
c.JupyterHub.bind_url = "{url}"
c.JupyterHub.hub_bind_url = "{hub}"
c.ConfigurableHTTPProxy.api_url = "{proxy}"
c.JupyterHub.authenticator_class = "null"
c.JupyterHub.spawner_class = "simple"
c.SimpleLocalProcessSpawner.home_dir_template = {home!r}
c.Spawner.args = ["--allow-root", "--ServerApp.jpserver_extensions=qteach.serving=True"]
c.Spawner.http_timeout = {patience}
c.JupyterHub.services = [dict(name="class", api_token="{token}")]
scopes = ["admin:users", "admin:servers", "access:servers"]
c.JupyterHub.load_roles = [dict(name="class", services=["class"], scopes=scopes)]
"""


def free_address() -> str:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"http://127.0.0.1:{probe.getsockname()[1]}/"


@contextlib.contextmanager
def jupyterhub() -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder:
        home, log, url = Path(folder, "home"), Path(folder, "log"), free_address()
        subprocess.run([sys.executable, "-m", "qteach", "lessons", home], check=True, capture_output=True)
        config = CONFIG.format(
            url=url, hub=free_address(), proxy=free_address(), home=str(home), patience=PATIENCE, token=TOKEN
        )
        Path(folder, "jupyterhub_config.py").write_text(config, encoding="utf-8")
        env = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
        with log.open("wb") as output:
            command = [sys.executable, "-m", "jupyterhub"]
            process = psutil.Popen(command, cwd=folder, env=env, stdout=output, stderr=output)
        try:
            while "now running" not in (said := log.read_text(encoding="utf-8")):
                assert process.poll() is None, said
                time.sleep(0.2)
            yield Server(url, process)
        finally:
            process.terminate()
            process.wait(PATIENCE)


def ask(hub: Server, method: str, path: str) -> Any:
    connection = http.client.HTTPConnection(urlsplit(hub.url).netloc, timeout=PATIENCE)
    connection.request(method, f"/hub/api/{path}", headers={"Authorization": f"token {TOKEN}"})
    response = connection.getresponse()
    assert response.status < 300, f"{method} {path} gave {response.status}"
    return json.loads(response.read() or "null")


def enrol(hub: Server, number: int, lesson: str) -> Student:
    user = f"users/student{number}"
    ask(hub, "POST", user)
    ask(hub, "POST", f"{user}/server")
    while (state := ask(hub, "GET", user))["pending"]:
        time.sleep(0.5)
    return Student(hub.url + state["server"][1:], f"voila/render/{lesson}", random.Random(number), TOKEN)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=30, choices=range(2, 301), metavar="2-300")
    parser.add_argument("--lesson", default="06-finite-buffers.ipynb")
    options = parser.parse_args()
    if NEEDED * options.students > psutil.virtual_memory().available:
        parser.error(f"{options.students} students need about {NEEDED * options.students / 1e9:.0f} GB free")
    door, played, done = threading.Semaphore(os.cpu_count() or 1), threading.Semaphore(0), threading.Event()

    def attend(number: int) -> None:
        try:
            with door:
                student = enrol(hub, number, options.lesson)
            threading.Timer(PLAYING, (enough := threading.Event()).set).start()
            student.work(enough)
        finally:
            played.release()
        student.idle(done)

    with jupyterhub() as hub, ThreadPoolExecutor(options.students) as pool:
        try:
            futures = [pool.submit(attend, number) for number in range(options.students)]
            for _ in futures:
                played.acquire()
            report(hub)
        finally:
            done.set()
        failures = [error for future in futures if (error := future.exception())]
        print(f"{options.lesson}: {options.students} students, {len(failures)} failed", *failures)


def report(hub: Server) -> None:
    children = hub.process.children()
    servers = [child for child in children if "singleuser" in " ".join(child.cmdline())]
    groups = {
        "Hub and proxy": [hub.process, *(child for child in children if child not in servers)],
        "Students' servers": servers,
        "Kernels": [kernel for server in servers for kernel in server.children()],
    }
    print("| Processes | Count | MB in all, shared pages once | MB each, resident | CPU-seconds each |")
    for name, group in groups.items():
        memory = [process.memory_full_info() for process in group]
        total, each = sum(m.pss for m in memory) / 1e6, np.mean([m.rss for m in memory]) / 1e6
        seconds = np.mean([cpu_seconds(process) for process in group])
        print(f"| {name} | {len(group)} | {total:,.0f} | {each:.0f} | {seconds:.1f} |")


if __name__ == "__main__":
    main()
