"""Real installations from a clone, a wheel and a git URL, outside the checkout.

Run with `-m install`. MLR_INSTALL_PYTHON names the Python to install with, if not this one.
"""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import pytest

import course
from tests.notebooks.helpers import LESSON_PATHS, ROOT

pytestmark = [
    pytest.mark.install,
    pytest.mark.skipif(course.IS_WINDOWS, reason="uses POSIX paths and signals"),
]

PYTHON = Path(os.environ.get("MLR_INSTALL_PYTHON", sys.executable))
FIRST_LESSON_FILENAME = "00_start_here.ipynb"
TIMEOUT_SECONDS = 1200
USER_CONFIG_NAMES = [f"jupyter_{app}config.json" for app in ("", "nbconvert_", "server_")]
USER_CONFIG = '{"Application": {"log_level": "INFO"}}'


def run_command(*command, cwd):
    process = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def read_tree(directory):
    files = filter(Path.is_file, directory.rglob("*"))
    return {file.relative_to(directory): file.read_bytes() for file in files}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A repository that holds the working tree, uncommitted changes included."""
    directory = tmp_path_factory.mktemp("repository")
    file_list = run_command(
        "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT
    )
    for name in file_list.split("\0"):
        if (ROOT / name).is_file():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, directory / name)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "Copy"]):
        run_command("git", *command, cwd=directory)
    return directory


@pytest.fixture(scope="module", params=["wheel", "git"])
def bin_directory(request, repository, tmp_path_factory):
    """The bin directory of a new environment with only the course and nbval installed."""
    directory = tmp_path_factory.mktemp(request.param)
    if request.param == "wheel":  # `build` builds the sdist first, which tests it too.
        run_command(sys.executable, "-m", "build", "--outdir", directory, repository, cwd=directory)
        (source,) = directory.glob("*.whl")
    else:
        source = f"git+{repository.as_uri()}"
    run_command(PYTHON, "-m", "venv", "venv", cwd=directory)
    (directory / "venv/etc/jupyter").mkdir(parents=True)
    for name in USER_CONFIG_NAMES:
        (directory / "venv/etc/jupyter" / name).write_text(USER_CONFIG)
    bin_directory = directory / "venv/bin"
    constraint_options = ["--constraint", ROOT / "constraints.txt"]
    run_command(
        bin_directory / "pip",
        "install",
        "--no-compile",
        *constraint_options,
        source,
        "nbval",
        cwd=directory,
    )
    return bin_directory


@contextmanager
def start_server(command, directory, **variables):
    """Run `command`, which starts JupyterLab. Yield a function that fetches a path from it."""
    token, runtime, log_path = (
        secrets.token_hex(16),
        directory / secrets.token_hex(4),
        directory / "log",
    )
    variables |= {"JUPYTER_TOKEN": token, "JUPYTER_RUNTIME_DIR": str(runtime)}
    command = [*command, "--no-browser", "--ip=127.0.0.1", "--port=0"]
    with log_path.open("w") as output:
        server = subprocess.Popen(
            command, cwd=directory, env=os.environ | variables, stdout=output, stderr=output
        )
    try:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while "is running at" not in log_path.read_text():
            assert server.poll() is None and time.monotonic() < deadline, log_path.read_text()
            time.sleep(0.2)
        (server_info_path,) = runtime.glob("jpserver-*.json")
        url = json.loads(server_info_path.read_text())["url"]

        def fetch_url(path):
            request = Request(url + path, headers={"Authorization": f"token {token}"})
            with build_opener(ProxyHandler({})).open(request, timeout=TIMEOUT_SECONDS) as response:
                return response.url, response.read().decode()

        yield fetch_url
    finally:
        server.terminate()
        server.wait()


def assert_opens_first_lesson(fetch_url):
    url, html = fetch_url("")
    assert f"/lab/tree/{FIRST_LESSON_FILENAME}" in url
    assert "jupyterlab-manager" in html, "the widgets' extension is missing"
    assert json.loads(fetch_url(f"api/contents/{FIRST_LESSON_FILENAME}")[1])["content"]["cells"]


def test_install_overwrites_no_jupyter_config(bin_directory):
    for name in USER_CONFIG_NAMES:
        assert (bin_directory.parent / "etc/jupyter" / name).read_text() == USER_CONFIG


def test_copy_matches_repository_notebooks(bin_directory, repository, tmp_path):
    expected_files = read_tree(repository / "notebooks")
    run_command(bin_directory / "mlr-teach", "copy", "term", "--instructor", cwd=tmp_path)
    assert read_tree(tmp_path / "term") == expected_files
    run_command(bin_directory / "mlr-teach", "copy", "class", cwd=tmp_path)
    assert set(read_tree(tmp_path / "class")) == {
        file for file in expected_files if file.parts[0] != "problem_sets"
    }


def test_copied_lessons_pass_nbval(bin_directory, tmp_path):
    run_command(bin_directory / "mlr-teach", "copy", ".", cwd=tmp_path)
    nbval_options = ["--nbval", "--nbval-current-env"]
    report = run_command(
        bin_directory / "pytest",
        *nbval_options,
        *(path.name for path in LESSON_PATHS),
        cwd=tmp_path,
    )
    assert all(f"{path.name} ." in report for path in LESSON_PATHS)


def test_open_copies_to_home_and_keeps_existing_files(bin_directory, tmp_path):
    user_file = tmp_path / "home/mlr-course" / LESSON_PATHS[-1].name
    user_file.parent.mkdir(parents=True)
    user_file.write_text("my answers")
    with start_server(
        [bin_directory / "mlr-teach"], tmp_path, HOME=str(tmp_path / "home")
    ) as fetch_url:
        assert_opens_first_lesson(fetch_url)
    assert (
        "mlr_teach.jupyter.save_hook | extension was successfully loaded"
        in (tmp_path / "log").read_text()
    )
    assert all(user_file.with_name(path.name).is_file() for path in LESSON_PATHS)
    assert user_file.read_text() == "my answers"


def test_course_script_installs_fresh_clone_then_runs_offline(repository, tmp_path):
    run_command("git", "clone", repository, "my course", cwd=tmp_path)
    command = [PYTHON, "my course/course.py"]
    jupyter_variables = {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("CONFIG", "DATA")}
    # Settings under which pip refuses to install outside an environment, and inside one.
    with start_server(
        command, tmp_path, **jupyter_variables, PIP_REQUIRE_VIRTUALENV="1", PIP_USER="1"
    ) as fetch_url:
        assert_opens_first_lesson(fetch_url)
    with start_server(command, tmp_path, **jupyter_variables, PIP_NO_INDEX="1") as fetch_url:
        assert_opens_first_lesson(fetch_url)
    assert "Installing" not in (tmp_path / "log").read_text()
    assert run_command("git", "status", "--porcelain", cwd=tmp_path / "my course") == ""
