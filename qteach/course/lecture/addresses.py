"""Where phones can find the server. No socket is opened to find out."""

import ipaddress
import socket
from contextlib import suppress
from functools import lru_cache
from urllib.parse import urlsplit

import psutil
import segno

# Interfaces that lead to containers, virtual machines and tunnels, and seldom to a hall.
_VIRTUAL = ("docker", "br-", "veth", "virbr", "vbox", "vmnet", "vmware", "virtualbox", "tun", "utun", "wg")


def http_origin(host: str, port: int) -> str:
    """Such as http://[::1]:8866."""
    if ":" in host:
        host = f"[{host}]"
    return f"http://{host}:{port}"


def own_address(host: str) -> str:
    """How this machine reaches a server that listens on `host`: over loopback, where it can."""
    return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)


def phone_origins(host: str, port: int, lectern: str = "") -> list[str]:
    """The origins that a phone might reach, the likeliest first. It is empty if there can be none.

    The server listens on the numeric address `host`, and `lectern` is the origin of the teacher's page.
    """
    address = ipaddress.ip_address(host)
    if address.is_unspecified:
        hosts = _interface_addresses(socket.AF_INET if address.version == 4 else socket.AF_INET6)
    else:
        hosts = [] if address.is_loopback else [host]
    origins = [http_origin(one, port) for one in hosts]
    name = urlsplit(lectern).hostname
    if name and not _is_this_machine(name):
        # Phones often cannot look up a bare name, but a full one may be a proxy that they have to use.
        is_bare = name.endswith(".local") or not ("." in name or ":" in name)
        origins = [*origins, lectern] if is_bare else [lectern, *origins]
    return list(dict.fromkeys(origins))


def _is_this_machine(name: str) -> bool:
    with suppress(ValueError):
        address = ipaddress.ip_address(name)
        return address.is_loopback or address.is_unspecified
    return name == "localhost" or name.endswith(".localhost")


def _interface_addresses(family: socket.AddressFamily) -> list[str]:
    states = psutil.net_if_stats()
    real: list[str] = []
    virtual: list[str] = []
    for name, entries in psutil.net_if_addrs().items():
        if name in states and not states[name].isup:
            continue
        for entry in entries:
            if entry.family == family:
                address = ipaddress.ip_address(entry.address)
                if not (address.is_loopback or address.is_link_local):
                    (virtual if name.lower().startswith(_VIRTUAL) else real).append(entry.address)
    return real + virtual


def why_unreachable(host: str) -> str:
    """What to tell the teacher when `phone_origins` has none."""
    if ipaddress.ip_address(host).is_loopback:
        return (
            "Phones cannot reach this server, because it listens on this machine only. "
            "Start it again with --ip 0.0.0.0, or open the lectern through your reverse proxy."
        )
    return "Phones cannot reach this server, because this machine is on no network. Join the room's network."


@lru_cache(maxsize=32)
def qr_code(address: str) -> str:
    """A picture for an <img>. It is black on white in any theme, since some cameras read nothing else."""
    return segno.make_qr(address, error="m").svg_data_uri(dark="black", light="white", omitsize=True)
