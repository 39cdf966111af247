"""What the teacher is told about reaching the server. The interfaces are made up, and nothing listens."""

import socket
from types import SimpleNamespace

import psutil
import pytest

from qteach.course.lecture import limits
from qteach.course.lecture.addresses import phone_origins
from qteach.course.lecture.hall import Hall

INTERFACES = {
    "lo": ["127.0.0.1", "::1"],
    "docker0": ["198.51.100.1"],
    "eth0": ["203.0.113.9"],  # which is down
    "eth1": ["169.254.3.4"],
    "wlan0": ["192.0.2.7", "fe80::1%wlan0", "2001:db8::7"],
}
OWN = ["http://192.0.2.7:8866", "http://198.51.100.1:8866"]


@pytest.fixture(autouse=True)
def interfaces(monkeypatch):
    def entry(address):
        return SimpleNamespace(family=socket.AF_INET6 if ":" in address else socket.AF_INET, address=address)

    listed = {name: list(map(entry, addresses)) for name, addresses in INTERFACES.items()}
    states = {name: SimpleNamespace(isup=name != "eth0") for name in listed}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: listed)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: states)
    return listed


@pytest.mark.parametrize(
    ("host", "lectern", "origins"),
    [
        ("127.0.0.1", "http://127.0.0.1:8866", []),
        ("::1", "http://localhost:8866", []),
        ("127.0.0.1", "https://queues.example.edu", ["https://queues.example.edu"]),
        ("192.0.2.7", "http://192.0.2.7:8866", OWN[:1]),
        ("0.0.0.0", "http://127.0.0.1:8866", OWN),
        ("0.0.0.0", "http://0.0.0.0:8866", OWN),
        ("0.0.0.0", "http://198.51.100.1:8866", OWN[::-1]),
        ("0.0.0.0", "http://laptop:8866", [*OWN, "http://laptop:8866"]),
        ("0.0.0.0", "http://laptop.local:8866", [*OWN, "http://laptop.local:8866"]),
        ("::", "http://[::1]:8866", ["http://[2001:db8::7]:8866"]),
    ],
)
def test_phones_are_offered_the_likeliest_address_first(host, lectern, origins):
    assert phone_origins(host, 8866, lectern) == origins


def said(host, token=""):
    return "\n".join(Hall(host, 8866, "/", token).announcement())


def test_the_terminal_says_where_phones_go_or_why_they_cannot(interfaces):
    assert "http://127.0.0.1:8866/qteach/lectern/key/" in said("0.0.0.0")
    assert "answer at http://192.0.2.7:8866/room or" in said("0.0.0.0")
    assert "Phones cannot reach" in said("127.0.0.1") and "--ip 0.0.0.0" in said("127.0.0.1")
    interfaces.clear()
    assert "is on no network" in said("0.0.0.0")


def test_a_token_gives_the_address_a_code_that_outlasts_the_server_and_the_key_does_not():
    first, again, other = (Hall("192.0.2.7", 8866, "/q/", token) for token in ("erlang", "erlang", "little"))
    assert first.phone_addresses() == again.phone_addresses() == [f"{OWN[0]}/q/room/{first.code}"]
    assert len(first.code) == 6 and first.code not in (other.code, "erlang")
    assert first.key != again.key


def test_on_windows_phones_and_lessons_together_fit_the_event_loop(monkeypatch):
    monkeypatch.setattr(limits, "sys", SimpleNamespace(platform="win32"))
    assert "Up to 300 phones" in said("0.0.0.0")
    assert [limits.most_lessons(wanted) for wanted in (5, 60)] == [5, 10]
