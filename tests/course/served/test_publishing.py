"""The ways to publish that docs/manual/hosting.md describes: a proxy, Binder's server, JupyterHub."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

ROOT = Path(__file__).parents[3]


def documented(language):
    """The one block of that language in the guide, so that what a teacher copies is what is tested."""
    guide = (ROOT / "docs/manual/hosting.md").read_text(encoding="utf-8")
    (block,) = re.findall(rf"```{language}\n(.*?)```", guide, re.DOTALL)
    return block


@pytest.fixture
def repository(tmp_path, write_notebook, write_lesson):
    write_notebook(tmp_path / "home/lessons/index.ipynb", [("markdown", "# Course\n[First](01.ipynb)")])
    write_lesson(tmp_path / "home/lessons/01.ipynb")
    return tmp_path / "home"


@pytest.fixture
def take_a_lesson(page, works, wait_for):
    """From the index to a lesson and back, which must free the kernel at once."""

    def take(program):
        page.get_by_role("link", name="First").click()
        works(page)
        assert len(program.kernels()) == 1
        page.get_by_role("link", name="Contents").click()
        expect(page).to_have_title("Course")
        # Shorter than the grace, so it is the page's own request that frees the kernel.
        wait_for(lambda: not program.kernels(), "the kernel to go", patience=30)

    return take


def test_behind_nginx_under_a_sub_path(page, need, servers, free_port, repository, tmp_path, take_a_lesson):
    nginx = need("nginx")
    url = servers.serve(repository / "lessons", "--base-url", "/queueing/", "--token", "erlang")
    location = documented("nginx").replace("http://127.0.0.1:8866", url.removesuffix("/queueing/"))
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    port = free_port()
    (tmp_path / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid nginx.pid; error_log stderr notice; events {{}}
        http {{
            access_log off; {" ".join(f"{kind}_temp_path {kind};" for kind in kinds)}
            server {{ listen 127.0.0.1:{port}; location / {{ return 404; }} {location} }}
        }}""")
    servers.start([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"], ready="getrlimit|nginx/")
    page.goto(f"http://127.0.0.1:{port}/queueing/?token=erlang")
    take_a_lesson(url.program)


def test_as_binder_serves_it_inside_jupyter_under_a_base_url(page, jupyterlab, repository, take_a_lesson):
    url = jupyterlab(
        repository,
        "--ServerApp.base_url=/user/someone/",
        "--ServerApp.jpserver_extensions=qteach.serving=True",
        token="erlang",
    )
    page.goto(url + "voila/render/lessons/index.ipynb?token=erlang")
    take_a_lesson(url.program)


@pytest.mark.slow
def test_repo2docker_plans_a_pinned_python_the_package_and_the_extension():
    pytest.importorskip("repo2docker", reason='needs pip install -e ".[publishing]"')
    command = [
        sys.executable,
        "-m",
        "repo2docker",
        "--no-build",
        "--user-id=1000",
        "--user-name=jovyan",
        ROOT,
    ]
    plan = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    version = (ROOT / "binder/runtime.txt").read_text().strip().removeprefix("python-")
    escaped = version.replace(".", "-2e")  # as repo2docker writes the names of the files that it copies
    assert f"environment-2epy-2d{escaped}-2d" in plan
    # The package can be installed only once the whole repository is there.
    steps = [r"COPY \S+ src/ ", r'pip install \S+ -r "binder/requirements.txt"', r"\./binder/postBuild"]
    assert re.search(".*".join(steps), plan, re.DOTALL)


@pytest.mark.slow
def test_a_student_logs_in_to_jupyterhub_and_takes_a_lesson(
    page, need, servers, free_port, repository, tmp_path, take_a_lesson
):
    pytest.importorskip("jupyterhub", reason='needs pip install -e ".[publishing]"')
    need("configurable-http-proxy")
    port = free_port()
    (tmp_path / "jupyterhub_config.py").write_text(f"""{documented("python")}
c.JupyterHub.bind_url = "http://127.0.0.1:{port}/"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{free_port()}/"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{free_port()}/"
c.JupyterHub.authenticator_class = "dummy"
c.Authenticator.allow_all = True
c.JupyterHub.spawner_class = "simple"
c.SimpleLocalProcessSpawner.home_dir_template = {str(repository)!r}
c.Spawner.args = ["--allow-root", "--ServerApp.jpserver_extensions=qteach.serving=True"]
""")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    ready = rf"(?<=now running at )http://127\.0\.0\.1:{port}/"
    url = servers.start([sys.executable, "-m", "jupyterhub"], ready, env={"PATH": path}, cwd=tmp_path)
    page.goto(url)
    page.get_by_label("Username").fill("ada")
    page.get_by_label("Password").fill("anything")
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_url("**/user/ada/voila/render/**")
    take_a_lesson(url.program)
