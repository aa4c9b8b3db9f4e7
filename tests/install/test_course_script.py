"""When course.py reuses, rebuilds or installs into .venv, with pip mocked."""

import json
import shutil
import subprocess
import sys
from runpy import run_path
from unittest.mock import Mock

import pytest

import course
from tests.notebooks.helpers import ROOT


@pytest.fixture
def checkout(tmp_path):
    directory = tmp_path / "checkout"
    directory.mkdir()
    for name in ("course.py", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, directory)
    return directory


@pytest.fixture
def pip_install(monkeypatch):
    """A mock of `pip install`. The virtual environment and the checks on it are real."""
    pip_install, real_run = Mock(return_value=0), subprocess.run
    monkeypatch.setattr(subprocess, "call", pip_install)
    monkeypatch.setattr(
        subprocess,
        "run",
        lambda command, **kwargs: (
            Mock(returncode=0) if "pip" in command else real_run(command, **kwargs)
        ),
    )
    return pip_install


def run_install(checkout, requirement="."):
    run_path(str(checkout / "course.py"))["install_requirement"](requirement)


def create_sentinel(checkout):
    (checkout / ".venv").mkdir(exist_ok=True)
    (checkout / ".venv/sentinel").touch()


def has_sentinel(checkout):
    return (checkout / ".venv/sentinel").exists()


def test_each_requirement_is_installed_once(checkout, pip_install):
    for requirement in (".", ".", ".[test]", ".[test]", "."):
        run_install(checkout, requirement)
    assert [call.args[0][-1] for call in pip_install.call_args_list] == [".", ".[test]"]


@pytest.mark.parametrize(
    "changed_path", ["constraints.txt", "mlr_teach/jupyter/labextension/src/entry.js"]
)
def test_changed_inputs_reinstall_in_same_venv(checkout, pip_install, changed_path):
    run_install(checkout)
    create_sentinel(checkout)
    (checkout / changed_path).parent.mkdir(parents=True, exist_ok=True)
    (checkout / changed_path).write_text("something new")
    run_install(checkout)
    assert pip_install.call_count == 2
    assert has_sentinel(checkout)


def test_moved_checkout_rebuilds_venv(checkout, pip_install):
    run_install(checkout)
    create_sentinel(checkout)
    moved_checkout = checkout.rename(checkout.with_name("moved"))
    run_install(moved_checkout)
    assert pip_install.call_count == 2
    assert not has_sentinel(moved_checkout)


def test_install_uses_constraints(checkout, pip_install):
    run_install(checkout)
    assert "--constraint constraints.txt" in " ".join(pip_install.call_args.args[0])


@pytest.mark.skipif(course.IS_WINDOWS, reason="replaces the interpreter with a shell script")
@pytest.mark.parametrize("script", ["echo 3 13", "exit 127"], ids=["too-old", "broken"])
def test_venv_with_unusable_python_is_rebuilt(checkout, pip_install, script):
    run_install(checkout)
    create_sentinel(checkout)
    python = checkout / ".venv/bin/python"
    python.unlink()
    python.write_text(f"#!/bin/sh\n{script}\n")
    python.chmod(0o755)
    run_install(checkout)
    assert pip_install.call_count == 2
    assert not has_sentinel(checkout)
    assert course.get_python_version(python) == sys.version_info[:2]


def test_venv_of_first_release_is_rebuilt(checkout, pip_install):
    run_install(checkout)
    create_sentinel(checkout)
    state = {"folder": str(checkout), ".": "digest"}
    (checkout / ".venv/course-installed.json").write_text(json.dumps(state))
    run_install(checkout)
    assert pip_install.call_count == 2
    assert not has_sentinel(checkout)


def test_interrupted_install_rebuilds_venv(checkout, pip_install):
    pip_install.side_effect = [KeyboardInterrupt, 0]
    with pytest.raises(KeyboardInterrupt):
        run_install(checkout)
    create_sentinel(checkout)
    run_install(checkout)
    assert not has_sentinel(checkout)


def test_failed_test_install_keeps_venv(checkout, pip_install):
    pip_install.side_effect = [0, 1]
    run_install(checkout)
    create_sentinel(checkout)
    with pytest.raises(SystemExit, match="needs a network connection"):
        run_install(checkout, ".[test]")
    run_install(checkout)
    assert pip_install.call_count == 2
    assert has_sentinel(checkout)


def test_directory_that_is_not_a_venv_is_not_cleared(checkout, pip_install):
    create_sentinel(checkout)
    run_install(checkout)
    assert has_sentinel(checkout)


def test_unsupported_python_exits_with_message(checkout, monkeypatch):
    main = run_path(str(checkout / "course.py"))["main"]
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="3.14 or later"):
        patch.setattr(sys, "version_info", (3, 13, 0))
        main([])
    assert not (checkout / ".venv").exists()
