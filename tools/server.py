"""Start JupyterLab for previews, browser tests and benchmarks.

The server listens on loopback behind a token, works on copies of the notebooks, and keeps its
settings and trust database in a temporary directory.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mlr_teach.jupyter import LAB_CONFIG_DIRECTORY

HOST = "127.0.0.1"
TIMEOUT_SECONDS = 240

BASE_CONFIG = {
    "jupyter_config.json": {
        # With kernel culling, the server exits even if the process that started it is killed.
        "ServerApp": {"ip": HOST, "port": 0, "shutdown_no_activity_timeout": TIMEOUT_SECONDS},
        "MappingKernelManager": {"cull_idle_timeout": 2 * TIMEOUT_SECONDS},
    },
    "labconfig/default_setting_overrides.json": {
        "@jupyterlab/apputils-extension:themes": {"adaptive-theme": True},
        "@jupyterlab/docmanager-extension:plugin": {"autosave": False},
        # Otherwise cells outside the viewport are not rendered, and could not be checked.
        "@jupyterlab/notebook-extension:tracker": {"windowingMode": "none"},
    },
}


@dataclass(frozen=True)
class Server:
    url: str
    token: str
    notebook_directory: Path
    home_directory: Path


@contextmanager
def start_jupyterlab(
    notebook_paths: Iterable[Path] = (),
    *,
    command: Sequence[str] = ("jupyterlab",),
    config: Mapping[str, Any] | None = None,
) -> Iterator[Server]:
    """Run `python -m COMMAND` on copies of `notebook_paths`, with the settings of `mlr-teach`.

    `config` maps the name of each additional JSON configuration file to its content.
    """
    with tempfile.TemporaryDirectory(prefix="mlr-lab-", ignore_cleanup_errors=True) as temp_name:
        home_directory = Path(temp_name)
        notebook_directory = home_directory / "notebooks"
        notebook_directory.mkdir()
        for notebook_path in notebook_paths:
            shutil.copy(notebook_path, notebook_directory)
        for path, content in {**BASE_CONFIG, **(config or {})}.items():
            (home_directory / "config" / path).parent.mkdir(parents=True, exist_ok=True)
            (home_directory / "config" / path).write_text(json.dumps(content))
        environment = os.environ | {
            "JUPYTER_CONFIG_PATH": str(LAB_CONFIG_DIRECTORY),
            "JUPYTER_PREFER_ENV_PATH": "0",
            "JUPYTER_CONFIG_DIR": str(home_directory / "config"),
            "JUPYTER_DATA_DIR": str(home_directory / "data"),
            "JUPYTER_RUNTIME_DIR": str(home_directory / "runtime"),
            "JUPYTERLAB_SETTINGS_DIR": str(home_directory / "settings"),
            "JUPYTERLAB_WORKSPACES_DIR": str(home_directory / "workspaces"),
            "IPYTHONDIR": str(home_directory / "ipython"),
            "JUPYTER_TOKEN": os.urandom(16).hex(),
        }
        with (
            (home_directory / "log").open("w") as log_file,
            subprocess.Popen(
                [sys.executable, "-m", *command, "--no-browser", "--expose-app-in-browser"],
                cwd=notebook_directory,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log_file,
                stderr=log_file,
            ) as process,
        ):
            try:
                yield Server(
                    _wait_for_server_url(process, home_directory),
                    environment["JUPYTER_TOKEN"],
                    notebook_directory,
                    home_directory,
                )
            finally:
                process.terminate()


def _wait_for_server_url(process: subprocess.Popen[bytes], home_directory: Path) -> str:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        for path in home_directory.glob("runtime/jpserver-*.json"):
            if (text := path.read_text()).endswith("}"):
                return json.loads(text)["url"]
        time.sleep(0.05)
    raise RuntimeError(f"JupyterLab did not start:\n{(home_directory / 'log').read_text()}")
