"""The `mlr-teach` command, on a small fake course. tests/install starts the real server."""

import os
from pathlib import Path
from unittest.mock import patch

import pytest
from jupyterlab.labapp import LabApp

from mlr_teach import cli
from mlr_teach.jupyter import LECTURE_CONFIG_DIRECTORY, lecture

LESSON_NAMES = ["00_start_here.ipynb", "03_hat_matrix.ipynb"]
STUDENT_FILES = {*LESSON_NAMES, "glossary.md"}
PROBLEM_SET = "problem_sets/source/one/one.ipynb"
IGNORED_FILES = [".ipynb_checkpoints/00_start_here-checkpoint.ipynb", "__pycache__/a.pyc"]


def write_file(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def read_tree(directory):
    files = filter(Path.is_file, directory.rglob("*"))
    return {file.relative_to(directory).as_posix(): file.read_text() for file in files}


@pytest.fixture(autouse=True)
def source_directory(tmp_path, monkeypatch):
    source = tmp_path / "checkout" / "notebooks"
    for name in [*STUDENT_FILES, PROBLEM_SET, *IGNORED_FILES]:
        write_file(source / name, name)
    monkeypatch.setattr(cli, "NOTEBOOK_DIRECTORY", source)
    monkeypatch.setattr(cli, "IS_CHECKOUT", True)
    monkeypatch.chdir(tmp_path)
    home = str(tmp_path / "home")
    with patch.dict(os.environ, HOME=home, USERPROFILE=home):
        yield source


@pytest.fixture(autouse=True)
def launch():
    with patch.object(LabApp, "launch_instance") as launch:
        yield launch


def get_launch_arguments(launch):
    """Return the root directory, default URL and extra arguments passed to JupyterLab."""
    root, url_path, *options = launch.call_args.args[0]
    return (
        Path(root.removeprefix("--ServerApp.root_dir=")),
        url_path.removeprefix("--LabApp.default_url=/lab/tree/"),
        options,
    )


def test_copy_writes_student_files_to_directory(tmp_path, launch):
    cli.main(["copy", "new/my course"])
    assert read_tree(tmp_path / "new/my course") == {name: name for name in STUDENT_FILES}
    launch.assert_not_called()


def test_instructor_copy_includes_problem_sets_and_warns(tmp_path, capsys):
    cli.main(["copy", "term", "--instructor"])
    assert set(read_tree(tmp_path / "term")) == {*STUDENT_FILES, PROBLEM_SET}
    assert "do not give this directory to students" in capsys.readouterr().out
    cli.main(["copy", "term"])
    assert "may contain solutions" in capsys.readouterr().out


def test_student_copy_excludes_nested_instructor_copy(source_directory, tmp_path):
    cli.main(["copy", str(source_directory / "term"), "--instructor"])
    cli.main(["copy", "class"])
    assert not [name for name in read_tree(tmp_path / "class") if "problem_sets" in name]


@pytest.mark.parametrize(
    "command",
    ["copy mine", "copy mine --instructor", "--dir mine", "lecture 3 --dir mine"],
)
@pytest.mark.parametrize("content", ["my answers", ""])
def test_commands_never_overwrite_existing_files(tmp_path, command, content):
    existing_files = dict.fromkeys([LESSON_NAMES[1], PROBLEM_SET, "notes.txt"], content)
    for name, text in existing_files.items():
        write_file(tmp_path / "mine" / name, text)
    cli.main(command.split())
    assert read_tree(tmp_path / "mine") == {name: name for name in STUDENT_FILES} | existing_files


def test_copy_reports_skipped_files(tmp_path, capsys):
    write_file(tmp_path / "mine" / LESSON_NAMES[1], "my answers")
    cli.main(["copy", "mine"])
    output = capsys.readouterr().out
    assert "Copied 2 of 3 files" in output
    assert f"kept your {LESSON_NAMES[1]}" in output


def test_open_serves_checkout_at_first_lesson(source_directory, tmp_path, launch):
    cli.main([])
    assert get_launch_arguments(launch) == (source_directory, LESSON_NAMES[0], [])
    assert not (tmp_path / "home").exists()


def test_open_without_checkout_copies_to_home_once(tmp_path, monkeypatch, launch):
    monkeypatch.setattr(cli, "IS_CHECKOUT", False)
    directory = tmp_path / "home" / "mlr-course"
    cli.main([])
    write_file(directory / LESSON_NAMES[0], "my answers")
    cli.main([])
    assert get_launch_arguments(launch) == (directory, LESSON_NAMES[0], [])
    assert read_tree(directory) == {name: name for name in STUDENT_FILES} | {
        LESSON_NAMES[0]: "my answers"
    }


@pytest.mark.parametrize("subdirectory", [".", "notebooks"])
def test_open_serves_course_in_current_directory(tmp_path, launch, subdirectory):
    write_file(tmp_path / subdirectory / LESSON_NAMES[0], "my answers")
    cli.main([])
    assert get_launch_arguments(launch)[0] == tmp_path / subdirectory
    assert not (tmp_path / subdirectory / LESSON_NAMES[1]).exists()


def test_extra_arguments_are_forwarded_to_jupyterlab(launch):
    cli.main(["--no-browser", "--port", "8890"])
    assert get_launch_arguments(launch)[2] == ["--no-browser", "--port", "8890"]


@pytest.mark.parametrize("lesson", ["3", "03", "03_hat_matrix", "03_hat_matrix.ipynb"])
def test_lecture_prefers_lesson_over_its_copy(source_directory, launch, lesson):
    write_file(source_directory / "03_hat_matrix-Copy1.ipynb", "")
    cli.main(["lecture", lesson])
    assert get_launch_arguments(launch) == (source_directory, LESSON_NAMES[1], [])


@pytest.mark.parametrize(
    ("name", "url_path"),
    [(LESSON_NAMES[1], LESSON_NAMES[1]), ("week #3.ipynb", "week%20%233.ipynb")],
)
def test_lecture_accepts_notebook_path(tmp_path, launch, name, url_path):
    write_file(tmp_path / "term" / name, "my slides")
    cli.main(["lecture", f"term/{name}"])
    assert get_launch_arguments(launch) == (tmp_path / "term", url_path, [])


@pytest.mark.parametrize(("command", "is_lecture"), [("lecture 3", True), ("open", False)])
def test_only_lecture_command_enables_lecture_config(capsys, command, is_lecture):
    cli.main(command.split())
    assert (str(LECTURE_CONFIG_DIRECTORY) in os.environ["JUPYTER_CONFIG_PATH"]) is is_lecture
    assert (lecture.INSTRUCTIONS in capsys.readouterr().out) is is_lecture


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("lecture 42", "It has:\n  00_start_here\n  03_hat_matrix"),
        ("lecture gone/03_hat_matrix.ipynb", "there is no lesson 'gone/03_hat_matrix.ipynb'"),
        ("copy taken", "is a file, not a directory"),
        ("copy taken/inside", "taken"),
        ("copy mine --instuctor", "unrecognized arguments: --instuctor"),
        ("--dir mine lecture 3", "unrecognized arguments: lecture 3"),
    ],
)
def test_invalid_command_reports_error_and_changes_nothing(
    tmp_path, capsys, launch, command, message
):
    write_file(tmp_path / "taken", "my notes")
    tree_before = read_tree(tmp_path)
    with pytest.raises(SystemExit) as exit_info:
        cli.main(command.split())
    assert exit_info.value.code
    assert message in f"{exit_info.value.code} {capsys.readouterr().err}"
    assert read_tree(tmp_path) == tree_before
    launch.assert_not_called()
