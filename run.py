"""Install qteach into .venv beside this file and run it. Needs only Python 3.11 or newer.

python run.py [FOLDER] [OPTIONS]    serve the course; the arguments are those of `qteach serve`
python run.py COMMAND [OPTIONS]     any command of `qteach`, such as build, lessons or check
python run.py test [OPTIONS]        run the tests; the arguments are pytest's
"""

# No syntax here is newer than Python 3.7, so that an old Python gets as far as being told so.
from __future__ import annotations

import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path

OLDEST = (3, 11)
COMMANDS = ("serve", "build", "assign", "mark", "lessons", "check")
ROOT = Path(__file__).resolve().parent
VENV = Path(os.environ.get("QTEACH_VENV") or ROOT / ".venv").resolve()
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def works(*arguments: str) -> bool:
    """Whether the environment's Python exists and runs `arguments` without an error."""
    try:
        return subprocess.run([str(PYTHON), *arguments], capture_output=True).returncode == 0
    except OSError:
        return False


def create_environment() -> None:
    if works("-m", "pip", "--version"):
        return
    # Clearing mends an environment whose Python has gone, and must never touch any other folder.
    if VENV.exists() and not (VENV / "pyvenv.cfg").exists() and (VENV.is_file() or any(VENV.iterdir())):
        sys.exit(f"run.py: {VENV} is not a Python environment; move it away")
    print(f"Making a Python environment in {VENV}", flush=True)
    if subprocess.call([sys.executable, "-m", "venv", "--clear", str(VENV)]):
        sys.exit("run.py: cannot make the environment; on Debian or Ubuntu, install python3-venv")


def install(extra: str) -> None:
    """Install qteach, unless that is done already: a second start is quick and needs no network."""
    stamp = VENV / f"qteach-{extra or 'serve'}.installed"
    wanted = hashlib.sha256(os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted and works("-c", ""):
        return
    create_environment()
    print("Installing qteach and what it needs. The first time takes a minute or two.", flush=True)
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "--editable", f".[{extra}]" if extra else "."], cwd=ROOT):
        sys.exit("run.py: the installation failed; pip's messages are above")
    works("-m", "compileall", str(ROOT / "qteach"))  # as pip does for a wheel: every kernel imports it
    stamp.write_text(wanted)


def hand_over(*arguments: str) -> None:
    """Become the environment's Python, so that Ctrl+C and the exit status are its own."""
    command = [str(PYTHON), *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    # Windows cannot replace a process. The console sends Ctrl+C to both, and this one waits.
    child = subprocess.Popen(command)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.exit(child.wait())


def with_command(arguments: list[str]) -> list[str]:
    """The arguments for `qteach`. With no command they are those of `serve`."""
    first, second = [*arguments, "", ""][:2]
    asks_for_help = first in ("-h", "--help")
    # The course's own folder is called "lessons". That command needs a folder after it, and serving does not.
    names_folder = first == "lessons" and second not in ("-h", "--help") and second[:1] in ("", "-")
    if asks_for_help or (first in COMMANDS and not (names_folder and os.path.isdir(first))):
        return arguments
    return ["serve", *arguments]


def main(arguments: list[str]) -> None:
    if sys.version_info < OLDEST:
        sys.exit("run.py: qteach needs Python 3.11 or newer, and this is " + sys.version.split()[0])
    if arguments[:1] == ["test"]:
        install("test")
        os.chdir(ROOT)
        # Browser tests spend much of their time waiting, so it takes three processes to fill two cores.
        hand_over("-m", "pytest", "--numprocesses=3", "--dist=worksteal", *arguments[1:])
    else:
        install("")
        os.environ["QTEACH_COMMAND"] = f"python {sys.argv[0]}"
        hand_over("-P", "-m", "qteach", *with_command(arguments))


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
