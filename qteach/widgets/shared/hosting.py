"""Where this Python runs. That decides what a lesson is called in the browser, and who can open a link."""

import os
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Hosting:
    """`address` is where somebody else starts: a launch link, a hub's root, or a server's origin."""

    kind: Literal["binder", "hub", "serve", "site", "other"]
    address: str = ""
    token: bool = False  # Whether visitors are asked for one.


def hosting() -> Hosting:
    """Read from the environment. Binder is a hub too, so it is looked for first."""
    env = os.environ
    if "QTEACH_SITE" in env:
        return Hosting("site")
    if any(name in env for name in ("BINDER_LAUNCH_HOST", "BINDER_REPO_URL", "BINDER_REQUEST")):
        host = env.get("BINDER_LAUNCH_HOST")
        request = env.get("BINDER_PERSISTENT_REQUEST") or env.get("BINDER_REQUEST")
        return Hosting("binder", f"{host.rstrip('/')}/{request.lstrip('/')}" if host and request else "")
    if "JUPYTERHUB_USER" in env:
        return Hosting("hub", env.get("JUPYTERHUB_BASE_URL", "/"))
    if "QTEACH_ORIGIN" in env:
        return Hosting("serve", env["QTEACH_ORIGIN"], token=bool(env.get("QTEACH_ASKS_TOKEN")))
    return Hosting("other")
