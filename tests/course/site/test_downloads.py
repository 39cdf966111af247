"""What a build fetches is pinned, checked and kept."""

import shutil
import socketserver
import threading

import pytest

from qteach.course.refusal import Refusal
from qteach.course.site import downloads, pins


@pytest.fixture
def no_network():
    """Settings that send npm and pip to a server of ours, which hangs up."""
    with socketserver.TCPServer(("127.0.0.1", 0), socketserver.BaseRequestHandler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_address[1]}/"
        yield {
            **dict.fromkeys(("npm_config_registry", "NPM_CONFIG_REGISTRY", "PIP_INDEX_URL"), address),
            **dict.fromkeys(("PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS"), address),
        }
        server.shutdown()


@pytest.fixture
def full_cache(course_site, tmp_path):
    (tmp_path / "cache").mkdir()
    for pin in [*pins.NPM_PACKAGES, *pins.WHEELS]:
        shutil.copy(downloads.cache_folder() / pin.file, tmp_path / "cache")
    return tmp_path / "cache"


def refusal_of(done):
    assert done.returncode == 1 and done.stderr.count("\n") == 1, done.stderr
    return done.stderr


@pytest.mark.slow
def test_without_npm_or_a_network_it_says_so_in_one_line(build, tmp_path, no_network):
    empty = {"QTEACH_CACHE": str(tmp_path / "cache"), "npm_config_cache": str(tmp_path / "npm")}
    assert "needs npm" in refusal_of(build("--out", tmp_path / "site", PATH=str(tmp_path), **empty))
    said = refusal_of(build("--out", tmp_path / "site", **no_network, **empty))
    assert "npm could not fetch" in said and "needs a network" in said
    assert not (tmp_path / "site").exists()


def test_a_full_cache_needs_no_network_and_a_damaged_file_is_not_used(full_cache, no_network, monkeypatch):
    for name, value in no_network.items():
        monkeypatch.setenv(name, value)
    said = []
    downloads.fetch(full_cache, said.append)
    assert not said
    (full_cache / pins.WHEELS[0].file).write_bytes(b"something else")
    with pytest.raises(Refusal, match="pip could not fetch.*needs a network"):
        downloads.fetch(full_cache, said.append)


def test_a_download_with_another_hash_is_refused(tmp_path, monkeypatch, need):
    def deliver(npm, packages, folder):
        for pin in packages:
            (folder / pin.file).write_bytes(b"something else")

    need("npm")
    monkeypatch.setattr(downloads, "_npm_pack", deliver)
    with pytest.raises(Refusal, match="pyodide.* hash"):
        downloads.fetch(tmp_path, print)
    assert not list(tmp_path.iterdir())
