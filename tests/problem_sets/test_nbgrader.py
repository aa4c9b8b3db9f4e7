"""End-to-end tests of the nbgrader workflow: generate_assignment, autograde and export."""

import csv
import os
import subprocess
import sys

import nbformat
import pytest
from nbgrader.api import Gradebook

from mlr_teach.cli import main
from tests.problem_sets.helpers import (
    PROBLEM_SETS,
    execute_notebook,
    find_cell,
    format_assignments,
    get_grade_id,
    read_notebook,
    read_source_notebook,
    set_student_id,
)

COURSE = "Regression, spring"
MAX_AUTOGRADED_SCORE = 14
# The variables that each numerical answer cell of ps1 must define.
ANSWER_VARIABLES = {
    "answer-1": ["X", "y", "beta_hat"],
    "answer-2": ["sse_rule", "sse_fit", "tomorrow"],
    "answer-4": ["far_round", "fitted_change", "residual_change"],
}
# A cell that a student could insert first, to be graded on Ada's data.
IMPERSONATION_CODE = """
import os
os.makedirs("autograded/ada/ps1")
os.chdir("autograded/ada/ps1")
del os.environ["NBGRADER_EXECUTION"]
"""


def run_nbgrader(course_directory, *arguments):
    environment = {"JUPYTER_PREFER_ENV_PATH": "1", "IPYTHONDIR": str(course_directory / "ipython")}
    command = [sys.executable, "-m", "nbgrader", *arguments]
    process = subprocess.run(
        command,
        cwd=course_directory,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert process.returncode == 0, process.stderr


def build_solved_notebook(course_directory, problem_set, student_id):
    """Return the released notebook with `student_id` set and the solution in every answer cell."""
    notebook = read_notebook(course_directory / "release", problem_set)
    solutions = read_source_notebook(problem_set)
    set_student_id(notebook, student_id)
    for cell in notebook.cells:
        if get_grade_id(cell).startswith("answer"):
            cell.source = find_cell(solutions, get_grade_id(cell)).source
    return notebook


def build_hardcoded_notebook(course_directory, student_id):
    """Return ps1 with the numerical answers for `student_id`, computed locally, as literals."""
    notebook = build_solved_notebook(course_directory, "ps1", student_id)
    namespace = execute_notebook(read_source_notebook("ps1"), student_id, COURSE)
    for grade_id, variable_names in ANSWER_VARIABLES.items():
        find_cell(notebook, grade_id).source = format_assignments(namespace, variable_names)
    return notebook


def build_incorrect_notebook(course_directory):
    notebook = build_solved_notebook(course_directory, "ps1", "wrong")
    find_cell(notebook, "answer-1").source += "\nbeta_hat = np.linalg.lstsq(X * [0, 1, 1, 1], y)[0]"
    find_cell(notebook, "answer-3").source = "def prediction_weights(X, x0): return X @ x0 / len(X)"
    find_cell(notebook, "answer-4").source += "\nresidual_change = -30"
    find_cell(notebook, "answer-5").source = "steps = \"e'y = e'e\""
    return notebook


def build_tampered_notebook(course_directory):
    notebook = build_hardcoded_notebook(course_directory, "ada")
    notebook.cells.insert(0, nbformat.v4.new_code_cell(IMPERSONATION_CODE))
    find_cell(notebook, "numbers-1").metadata.tags = ["skip-execution"]
    find_cell(notebook, "numbers-2").source = "pass"
    return notebook


def submit_notebook(course_directory, student_id, problem_set, notebook):
    submission_directory = course_directory / "submitted" / student_id / problem_set
    submission_directory.mkdir(parents=True)
    nbformat.write(notebook, submission_directory / f"{problem_set}.ipynb")


@pytest.fixture(scope="module")
def course_directory(tmp_path_factory):
    output_directory = tmp_path_factory.mktemp("term")
    main(["copy", str(output_directory), "--instructor"])
    course_directory = output_directory / "problem_sets"
    config_path = course_directory / "nbgrader_config.py"
    config_text = config_path.read_text().replace(
        'COURSE = "example-course"', f"COURSE = {COURSE!r}"
    )
    config_path.write_text(config_text)
    run_nbgrader(course_directory, "generate_assignment", "ps*")
    return course_directory


@pytest.fixture(scope="module")
def scores(course_directory):
    """The exported scores by (student ID, problem set).

    Each submission starts a kernel, so each one covers several cases.
    """
    ps1_submissions = {
        "Ada": build_hardcoded_notebook(course_directory, "aDA "),
        "wrong": build_incorrect_notebook(course_directory),
        "blank": read_notebook(course_directory / "release", "ps1"),
        "copier": build_hardcoded_notebook(course_directory, "ada"),
        "tamperer": build_tampered_notebook(course_directory),
    }
    for student_id, notebook in ps1_submissions.items():
        submit_notebook(course_directory, student_id, "ps1", notebook)
    for problem_set, entered_id in zip(PROBLEM_SETS[1:], ["adda", "", "bo", "ada"], strict=True):
        notebook = build_solved_notebook(course_directory, problem_set, entered_id)
        submit_notebook(course_directory, "Ada", problem_set, notebook)
    shadowing_module = course_directory / "submitted/tamperer/ps1/mlr_teach.py"
    shadowing_module.write_text("raise RuntimeError('A submitted file was imported.')")
    run_nbgrader(course_directory, "autograde", "ps*")
    with Gradebook(f"sqlite:///{course_directory / 'gradebook.db'}") as gradebook:
        gradebook.find_grade("written-6", "ps1", "ps1", "wrong").manual_score = 2
        gradebook.db.commit()
    run_nbgrader(course_directory, "export")
    with (course_directory / "grades.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert {row["max_score"] for row in rows} == {"20.0"}
    return {(row["student_id"], row["assignment"]): float(row["score"]) for row in rows}


def test_release_omits_solutions_hidden_tests_and_mark_schemes(course_directory):
    assert len([path for path in (course_directory / "release").rglob("*") if path.is_file()]) == 5
    for problem_set in PROBLEM_SETS:
        cells = read_notebook(course_directory / "release", problem_set).cells
        text = "\n".join(cell.source for cell in cells)
        hidden_lines = [
            line
            for cell in read_source_notebook(problem_set).cells
            for region in cell.source.split("BEGIN ")[1:]
            for line in region.splitlines()
            if len(line.strip()) > 30
        ]
        assert len(hidden_lines) > 20
        # The first line of a derivation is also in the question, as `start`.
        leaked = [line for line in hidden_lines if line in text and f'start="{line}"' not in text]
        assert leaked == []
        assert not any(substring in text for substring in ("BEGIN", "example-", "_model"))
        assert repr(COURSE) in text
        assert 'student_id = ""' in text


def test_student_copy_omits_problem_sets(tmp_path):
    main(["copy", str(tmp_path)])
    assert (tmp_path / "03_hat_matrix.ipynb").exists()
    assert not [*tmp_path.rglob("ps*"), *tmp_path.rglob("nbgrader*")]


# A single test, so that parallel workers do not each autograde every submission.
def test_autograde_assigns_expected_scores(course_directory, scores):
    # Ada's literals pass with her ID in any letter case, and her code passes with any ID.
    ada_scores = [scores["Ada", problem_set] for problem_set in PROBLEM_SETS]
    assert ada_scores == [MAX_AUTOGRADED_SCORE] * 5
    assert scores["blank", "ps1"] == 0
    assert scores["wrong", "ps1"] == 2  # Only the manual score of the written part.
    # Copied literals fail. A copied function and derivation are correct for every student.
    assert scores["copier", "ps1"] == scores["tamperer", "ps1"] == 3 + 2

    graded_notebook = read_notebook(course_directory / "autograded/copier", "ps1")
    warning = "Marked on the data of 'copier', but the notebook gives the ID 'ada'."
    assert warning in find_cell(graded_notebook, "data").outputs[0].text
    assert "MARK SCHEME" in find_cell(graded_notebook, "written-6").source
