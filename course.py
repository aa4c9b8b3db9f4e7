#!/usr/bin/env python3
"""Install the course in .venv on first use, then run it. Needs nothing but Python.

python3 course.py                  open the course in JupyterLab
python3 course.py test [ARGS]      run the tests and the notebooks; ARGS go to pytest
python3 course.py ARGS             run `mlr-teach ARGS`, such as `lecture 03` or `copy DIR`
"""

# An unsupported Python must be able to parse this file and reach the version check in main().
from __future__ import annotations

import hashlib
import json
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

MIN_PYTHON_VERSION = (3, 14)
# Later versions have no wheels for the pins in constraints.txt, so they install without it.
MAX_PINNED_PYTHON_VERSION = (3, 15)
IS_WINDOWS = os.name == "nt"

ROOT = Path(__file__).resolve().parent
VENV_DIRECTORY = ROOT / ".venv"
VENV_PYTHON = VENV_DIRECTORY / ("Scripts/python.exe" if IS_WINDOWS else "bin/python")
INSTALL_STATE_PATH = VENV_DIRECTORY / "course-installed.json"
INSTALL_IN_PROGRESS_PATH = VENV_DIRECTORY / "course-installing"
# pip copies these out of the package, so an editable install does not follow changes to them.
JUPYTER_DATA_DIRECTORIES = [
    ROOT / "mlr_teach/jupyter/config/jupyter_server_config.d",
    ROOT / "mlr_teach/jupyter/labextension",
]

BASE_REQUIREMENT, TEST_REQUIREMENT = ".", ".[test]"
PYTEST_COMMAND = ["pytest", "-n", "auto", "--maxprocesses=4", "--dist=loadfile"]
BLAS_THREAD_VARIABLES = ["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"]

NO_PIP_MESSAGE = """\
This Python has neither ensurepip nor a recent pip, so it cannot install packages.
On Debian or Ubuntu, run `sudo apt install python3-venv`, then this command again.
Without administrator rights, use uv or conda: see docs/install.md."""
INSTALL_FAILED_MESSAGE = f"""\
The installation failed; see pip's output above. It needs a network connection.
Run the same command to retry. For a clean installation, delete {VENV_DIRECTORY}."""


def try_command(*command: str | Path) -> bool:
    """Run `command` silently and return True if its exit status is 0."""
    return subprocess.run(command, capture_output=True).returncode == 0


def get_python_version(executable: Path) -> tuple[int, ...]:
    """Return (major, minor) for `executable`, or () if it does not run."""
    if not executable.exists():
        return ()
    command = [str(executable), "-c", "import sys; print(*sys.version_info[:2])"]
    return tuple(map(int, subprocess.run(command, capture_output=True).stdout.split()))


def hash_install_inputs() -> str:
    """Return a digest of the files whose change requires pip to run again."""
    paths = [ROOT / "pyproject.toml", ROOT / "constraints.txt"]
    for directory in JUPYTER_DATA_DIRECTORIES:
        paths += sorted(filter(Path.is_file, directory.rglob("*")))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()


def ensure_venv() -> dict[str, str]:
    """Create .venv unless a usable one exists, and return its install state."""
    empty_state = {"root": str(ROOT)}
    is_complete = not INSTALL_IN_PROGRESS_PATH.exists()
    if is_complete and get_python_version(VENV_PYTHON) >= MIN_PYTHON_VERSION:
        has_state = INSTALL_STATE_PATH.exists()
        state = json.loads(INSTALL_STATE_PATH.read_text()) if has_state else empty_state
        # A virtual environment holds absolute paths, so it is invalid once the checkout moves.
        if state.get("root") == str(ROOT):
            return state
    is_venv = (VENV_DIRECTORY / "pyvenv.cfg").exists()
    action = "Rebuilding" if is_venv else "Creating"
    print(f"{action} {VENV_DIRECTORY} with Python {sys.version.split()[0]}", flush=True)
    venv.create(VENV_DIRECTORY, clear=is_venv, symlinks=not IS_WINDOWS)
    return empty_state


def ensure_pip() -> bool:
    """Install pip in .venv if it is missing. Return False if that is impossible."""
    # Debian ships ensurepip separately. An externally managed system pip still works here,
    # because it modifies only the virtual environment.
    system_pip = [sys.executable, "-m", "pip", "--python", str(VENV_PYTHON)]
    return (
        try_command(VENV_PYTHON, "-m", "pip", "--version")
        or try_command(VENV_PYTHON, "-m", "ensurepip")
        or try_command(*system_pip, "install", "--no-user", "pip")
    )


def install_requirement(requirement: str) -> None:
    """Install `requirement` in .venv, unless it is installed and up to date."""
    state, digest = ensure_venv(), hash_install_inputs()
    if digest in (state.get(requirement), state.get(TEST_REQUIREMENT)):
        return

    print("Installing the course. This takes a few minutes, once.", flush=True)
    INSTALL_IN_PROGRESS_PATH.touch()
    if not ensure_pip():
        sys.exit(NO_PIP_MESSAGE)
    command = [str(VENV_PYTHON), "-m", "pip", "install", "--no-user", "--disable-pip-version-check"]
    if get_python_version(VENV_PYTHON) <= MAX_PINNED_PYTHON_VERSION:
        command += ["--constraint", "constraints.txt"]
    exit_code = subprocess.call([*command, "--prefer-binary", "--editable", requirement], cwd=ROOT)

    if exit_code == 0:
        INSTALL_STATE_PATH.write_text(json.dumps({"root": str(ROOT), requirement: digest}))
    # Only a pip killed by a signal leaves a partial package. After an ordinary failure, such as
    # no network, the environment is still usable and must not be rebuilt.
    if exit_code >= 0:
        INSTALL_IN_PROGRESS_PATH.unlink()
    if exit_code != 0:
        sys.exit(INSTALL_FAILED_MESSAGE)


def exec_module(module_and_arguments: list[str]) -> None:
    """Replace this process with `python -m` in .venv."""
    os.environ["PATH"] = os.pathsep.join([str(VENV_PYTHON.parent), *os.get_exec_path()])
    command = [str(VENV_PYTHON), "-P", "-m", *module_and_arguments]
    if IS_WINDOWS:  # Windows has no exec: wait for the child, and let it handle Ctrl+C.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command))
    os.execv(VENV_PYTHON, command)


def main(arguments: list[str]) -> None:
    if sys.version_info < MIN_PYTHON_VERSION:
        required, actual = ".".join(map(str, MIN_PYTHON_VERSION)), sys.version.split()[0]
        sys.exit(f"The course needs Python {required} or later, not {actual}. See docs/install.md.")
    if arguments in (["-h"], ["--help"]):
        print(__doc__)
    elif arguments[:1] == ["test"]:
        install_requirement(TEST_REQUIREMENT)
        os.environ.update(dict.fromkeys(BLAS_THREAD_VARIABLES, "1"))
        os.chdir(ROOT)
        exec_module([*PYTEST_COMMAND, *arguments[1:]])
    else:
        install_requirement(BASE_REQUIREMENT)
        exec_module(["mlr_teach", *arguments])


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit("\nInterrupted. Run the same command to finish the installation.")
    except OSError as error:
        sys.exit(f"Could not install the course: {error}")
