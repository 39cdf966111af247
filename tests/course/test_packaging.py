"""What a teacher installs: the wheel, a git URL, and run.py."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from jupyter_server.extension.config import ExtensionConfigManager

from qteach.course.notebooks import folders

ROOT = Path(__file__).parents[2]
SERVING = r"http://127\.0\.0\.1:\d+/"


def run(*command, cwd=None):
    subprocess.run([str(word) for word in command], cwd=cwd, check=True)


@pytest.fixture
def project(tmp_path, write_lesson):
    """A copy of the repository with a course of one small lesson."""
    project = tmp_path / "project"
    shutil.copytree(ROOT / "qteach", project / "qteach", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore", "run.py"):
        shutil.copy(ROOT / name, project)
    write_lesson(project / "lessons/index.ipynb")
    write_lesson(project / "lessons/.ipynb_checkpoints/index-checkpoint.ipynb")
    (project / "lessons/data").mkdir()
    (project / "lessons/data/calls.csv").write_text("gap\n")
    return project


def build_wheel(project):
    run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", cwd=project)
    return next((project / "dist").glob("*.whl"))


def git_url(project):
    run("git", "init", "--quiet", cwd=project)
    run("git", "add", ".", cwd=project)
    run("git", "-c", "user.name=Ada", "-c", "user.email=ada@example.org", "commit", "-qm", "All", cwd=project)
    return f"git+{project.as_uri()}"


def test_the_wheel_carries_the_lessons_and_every_script_style_and_template(project):
    with zipfile.ZipFile(build_wheel(project)) as wheel:
        carried = {name for name in wheel.namelist() if ".dist-info/" not in name}
    package = {path.relative_to(project).as_posix() for path in project.glob("qteach/**/*") if path.is_file()}
    assert "qteach/course/pages/template/page.html.j2" in package
    (listing,) = (name for name in carried if name.endswith("jupyter_server_config.d/qteach.json"))
    assert carried == package | {listing, "qteach/lessons/index.ipynb", "qteach/lessons/data/calls.csv"}


def test_the_extension_is_off_until_binders_command_turns_it_on(project, tmp_path, monkeypatch):
    with zipfile.ZipFile(build_wheel(project)) as wheel:
        wheel.extractall(tmp_path / "wheel")
    (config,) = tmp_path.glob("wheel/*.data/data/etc/jupyter")
    extensions = ExtensionConfigManager(read_config_path=[str(config)])
    assert not extensions.enabled("qteach.serving")

    # The user's configuration stands in for the environment's, which a test must not change.
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(config))
    command = (ROOT / "binder/postBuild").read_text().splitlines()[-1].replace("--sys-prefix", "--user")
    run(sys.executable, "-m", *command.split())
    assert extensions.enabled("qteach.serving")


def test_an_editable_install_serves_the_lessons_of_its_checkout():
    assert folders.bundled() == ROOT.resolve() / "lessons"


@pytest.mark.slow
@pytest.mark.parametrize("source", [build_wheel, git_url])
def test_an_installation_away_from_the_checkout_serves_and_copies_its_lessons(
    page, project, tmp_path, servers, works, source
):
    scripts = tmp_path / "venv" / ("Scripts" if os.name == "nt" else "bin")
    run(sys.executable, "-m", "venv", scripts.parent)
    run(scripts / "python", "-m", "pip", "install", "--quiet", source(project), cwd=tmp_path)
    shutil.rmtree(project, ignore_errors=True)

    run(scripts / "qteach", "lessons", "mine", cwd=tmp_path)
    assert sorted(path.name for path in (tmp_path / "mine").rglob("*.*")) == ["calls.csv", "index.ipynb"]
    page.goto(servers.start([scripts / "qteach", "serve", "--port", 0, "--no-browser"], SERVING))
    works(page)


@pytest.mark.slow
def test_run_py_installs_and_serves_with_only_python(page, project, servers, works, monkeypatch):
    monkeypatch.delenv("QTEACH_VENV", raising=False)
    run(sys.executable, project / "run.py", "--help")
    url = servers.start([sys.executable, project / "run.py", "--port", 0, "--no-browser"], SERVING)
    assert "Installing" not in url.program.output()  # the first call did that
    page.goto(url)
    works(page)


def test_run_py_never_clears_a_folder_that_is_not_an_environment(tmp_path, monkeypatch):
    (tmp_path / "thesis.tex").write_text("years of work")
    monkeypatch.setenv("QTEACH_VENV", str(tmp_path))
    result = subprocess.run([sys.executable, ROOT / "run.py"], capture_output=True, text=True)
    assert result.returncode == 1 and "is not a Python environment" in result.stderr
    assert (tmp_path / "thesis.tex").exists()
