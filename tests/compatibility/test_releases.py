"""Code written for a release still runs, and each student still gets the same data.

tools/record_release.py writes the fixtures from git history. They are never edited.
"""

import json
from importlib import import_module
from pathlib import Path

import pytest

import mlr_teach as mlr
from tests.notebooks.helpers import CHECK_CALL_PATTERN, run_cell

RELEASES = {
    path.stem: json.loads(path.read_text(encoding="utf-8"))
    for path in sorted(Path(__file__).with_name("releases").glob("*.json"))
}
PROGRAMS = {
    f"{version}/{name}": blocks
    for version, release in RELEASES.items()
    for name, blocks in release["programs"].items()
}
STUDENT_DATA = [entry for release in RELEASES.values() for entry in release["student_data"]]


def test_first_release_is_recorded_completely():
    release = RELEASES["1.0.0"]
    notebooks = [name for name in release["programs"] if name.endswith(".ipynb")]
    solved_ids = {
        match[1]
        for blocks in release["programs"].values()
        for block in blocks
        if block.get("is_solution") and (match := CHECK_CALL_PATTERN.search(block["source"]))
    }
    assert (release["commit"], len(notebooks), len(solved_ids)) == ("7a38dbd", 17 + 5, 100)
    assert {"README.md", "docs/reference.md", "docs/extending.md"} <= release["programs"].keys()


@pytest.mark.parametrize("name", PROGRAMS)
def test_released_code_runs_and_its_solutions_pass(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for block in PROGRAMS[name]:
        result = run_cell(block["source"], namespace)
        # A lab catches the errors of its draw function and shows them as its caption.
        if isinstance(result, mlr.Lab):
            assert result.error is None, block["source"]
        if block.get("is_solution") and CHECK_CALL_PATTERN.search(block["source"]):
            assert result.correct, f"{block['source']}\n{result}"


@pytest.mark.parametrize("entry", STUDENT_DATA, ids=lambda entry: "-".join(entry["arguments"]))
def test_student_data_is_unchanged(entry):
    csv = mlr.students.data(*entry["arguments"]).to_csv()
    assert csv.splitlines() == entry["csv"].splitlines()


def test_nbgrader_config_import_path_is_unchanged():
    # Each instructor's copy of nbgrader_config.py imports this module by name.
    assert import_module("mlr_teach.exercises.students") is mlr.students
