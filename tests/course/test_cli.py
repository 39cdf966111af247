import re
import runpy
import socket
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from qteach.cli import main
from qteach.course import server
from qteach.course.notebooks import folders
from qteach.course.served import options
from qteach.course.served.options import ServeOptions


@pytest.fixture
def bundled(tmp_path, monkeypatch):
    folder = tmp_path / "bundled"
    for name in ("index.ipynb", "data/calls.csv", ".ipynb_checkpoints/index.ipynb"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("ours")
    monkeypatch.setattr(folders, "bundled", lambda: folder)
    return folder


@pytest.fixture
def served(monkeypatch, bundled):
    """The options that each command would have served with. Nothing listens."""
    calls = []
    monkeypatch.delenv("QTEACH_TOKEN", raising=False)
    monkeypatch.setattr(server, "serve", calls.append)
    return calls


def refusal(capsys, *arguments):
    try:
        status = main([str(argument) for argument in arguments])
    except SystemExit as stop:
        status = stop.code
    printed = capsys.readouterr()
    assert status != 0 and printed.out == ""
    (line,) = printed.err.splitlines()
    return line


def test_by_default_the_bundled_course_is_served_to_this_machine_only(served, bundled):
    assert main(["serve"]) == 0
    assert served == [ServeOptions(bundled, ip="127.0.0.1", token="", open_browser=True)]


@pytest.mark.parametrize("given", ["queueing", "/queueing", "/queueing/"])
def test_a_sub_path_gets_both_slashes(served, given):
    main(["serve", "--base-url", given])
    assert served[0].base_url == "/queueing/"


def test_a_token_is_given_or_made_or_taken_from_the_environment(served, monkeypatch):
    main(["serve", "--token", "erlang"])
    main(["serve", "--token"])
    main(["serve", "--token"])
    monkeypatch.setenv("QTEACH_TOKEN", "kendall")
    main(["serve"])
    given, made, made_again, inherited = (given.token for given in served)
    assert (given, inherited) == ("erlang", "kendall")
    assert len(made) >= 16 and made != made_again


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["serve", "no-such-folder"], "there is no folder no-such-folder"),
        (["serve", __file__], "is a file"),
        (["serve", "--port", "70000"], "from 0 to 65535"),
        (["serve", "--port", "eighty"], "'eighty' is not a whole number"),
        (["serve", "--max-lessons", "0"], "from 1 to"),
        (["serve", "--grace", "nan"], "'nan' is not a whole number"),
        (["serve", "--base-url", "/a b/"], "not a path"),
        (["serve", "--base-url", "/a/../b"], "not a path"),
        (["serve", "--token", ""], "the token is empty"),
        (["lessons"], "FOLDER"),
        (["lessons", __file__], "is a file"),
        (["lessons", f"{__file__}/below"], "cannot write"),
        (["dance"], "dance"),
    ],
)
def test_bad_input_gets_one_clear_line(capsys, served, arguments, words):
    assert words in refusal(capsys, *arguments)
    assert not served


def test_a_busy_port_gets_one_clear_line(capsys, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port} is in use" in refusal(capsys, "serve", tmp_path, "--port", port)


def test_an_empty_ip_does_not_come_to_mean_every_address(capsys, tmp_path, monkeypatch):
    monkeypatch.setattr(server.netutil, "bind_sockets", lambda *_, **__: pytest.fail("tried to listen"))
    assert "--ip is empty" in refusal(capsys, "serve", tmp_path, "--ip", "")


def test_an_address_that_cannot_be_had_gets_one_clear_line(capsys, tmp_path, monkeypatch):
    def unknown(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(server.netutil, "bind_sockets", unknown)
    assert "elsewhere is not an address of this machine" in refusal(
        capsys, "serve", tmp_path, "--ip", "elsewhere"
    )


@pytest.mark.parametrize(
    ("host", "token", "words"),
    [
        ("127.0.0.1", "", ["http://127.0.0.1:8866/\n", "Only this machine"]),
        ("::1", "", ["http://[::1]:8866/\n", "Only this machine"]),
        ("0.0.0.0", "", [socket.gethostname(), "Anyone who can reach this machine can", "--token"]),
        ("192.0.2.7", "a&b", ["http://192.0.2.7:8866/?token=a%26b", "has the token", "not encrypted"]),
    ],
)
def test_the_teacher_is_told_who_can_connect(host, token, words):
    said = "\n".join(server.announcement(ServeOptions(Path("course"), token=token), host, 8866))
    assert [word for word in words if word not in said] == []


def test_lessons_copies_the_course_and_overwrites_nothing(bundled, tmp_path, capsys):
    target = tmp_path / "mine"
    target.mkdir()
    (target / "index.ipynb").write_text("edited")
    assert main(["lessons", str(target)]) == 0
    found = {path.relative_to(target).as_posix(): path.read_text() for path in target.rglob("*.*")}
    assert found == {"index.ipynb": "edited", "data/calls.csv": "ours"}
    assert "Kept 1 file already there: index.ipynb" in capsys.readouterr().out


@pytest.mark.parametrize(("passed", "status", "mark"), [(True, 0, "ok"), (False, 1, "FAIL")])
def test_check_prints_every_figure_and_fails_with_any_check(monkeypatch, capsys, passed, status, mark):
    checks = [
        SimpleNamespace(name="Little", measured=4.0, expected=4.0, tolerance=1e-9, passed=True),
        SimpleNamespace(name="Erlang", measured=0.26, expected=0.25, tolerance=0.02, passed=passed),
    ]
    monkeypatch.setitem(sys.modules, "qteach.experiments.checks", SimpleNamespace(run_checks=lambda: checks))
    assert main(["check"]) == status
    assert capsys.readouterr().out.splitlines()[2].split() == [mark, "Erlang", "0.26", "0.25", "0.02"]


def test_on_windows_the_class_is_no_larger_than_the_event_loop_can_hold(monkeypatch):
    monkeypatch.setattr(options, "sys", SimpleNamespace(platform="win32"))
    assert [options.seats(wanted) for wanted in (30, 60, 500)] == [30, 45, 45]
    said = server.announcement(ServeOptions(Path("course")), "127.0.0.1", 8866)[-1]
    assert "Up to 45 lessons" in said and "Windows" in said


@pytest.mark.skipif(sys.platform == "win32", reason="it imitates Windows with a POSIX call")
def test_ctrl_c_stops_an_idle_server_even_if_the_signal_does_not_wake_its_loop(servers, tmp_path):
    # A signal that reaches another thread leaves the main one asleep, as every signal does on Windows.
    script = """
import signal, sys, threading, time
from qteach.cli import main

def interrupt():
    while signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
        time.sleep(0.1)
    time.sleep(1)
    signal.pthread_kill(threading.get_ident(), signal.SIGTERM)

threading.Thread(target=interrupt).start()
sys.exit(main(["serve", sys.argv[1], "--port", "0", "--no-browser"]))
"""
    url = servers.start([sys.executable, "-c", script, tmp_path], r"http://127\.0\.0\.1:\d+/")
    assert url.program.process.wait(30) == 0


@pytest.fixture
def run_py():
    return SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "run.py")))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("", "serve"),
        ("--port 0", "serve --port 0"),
        ("mine", "serve mine"),
        ("serve mine", "serve mine"),
        ("check", "check"),
        ("lessons mine", "lessons mine"),
        ("lessons --help", "lessons --help"),
        ("lessons", "serve lessons"),
        ("lessons --port 0", "serve lessons --port 0"),
        ("--help", "--help"),
    ],
)
def test_run_py_takes_every_command_and_still_serves_a_folder(run_py, tmp_path, monkeypatch, typed, meant):
    (tmp_path / "lessons").mkdir()
    monkeypatch.chdir(tmp_path)
    assert run_py.with_command(typed.split()) == meant.split()


def test_run_py_knows_every_command(run_py, capsys):
    main([])
    assert tuple(re.findall(r"^    (\w+)  ", capsys.readouterr().out, re.MULTILINE)) == run_py.COMMANDS


def test_messages_name_the_command_that_was_typed(capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("QTEACH_COMMAND", "python run.py")
    assert "`python run.py lessons " in refusal(capsys, "serve", tmp_path / "missing")
    assert "see python run.py serve --help" in refusal(capsys, "serve", "--port", "x")
