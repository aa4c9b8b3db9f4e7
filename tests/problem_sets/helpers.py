"""Helpers that read, edit and execute the problem set notebooks."""

import contextlib
import io

import nbformat
import numpy as np

from tests.notebooks.helpers import ROOT

PROBLEM_SET_DIRECTORY = ROOT / "notebooks/problem_sets"
PROBLEM_SETS = ["ps1", "ps2", "ps3", "ps4", "ps5"]


def read_notebook(directory, problem_set):
    return nbformat.read(directory / problem_set / f"{problem_set}.ipynb", 4)


def read_source_notebook(problem_set):
    return read_notebook(PROBLEM_SET_DIRECTORY / "source", problem_set)


def get_grade_id(cell):
    return cell.metadata.get("nbgrader", {}).get("grade_id", "")


def find_cell(notebook, grade_id):
    return next(cell for cell in notebook.cells if get_grade_id(cell) == grade_id)


def set_student_id(notebook, student_id):
    (cell,) = (cell for cell in notebook.cells if cell.source.startswith("student_id = "))
    cell.source = f"student_id = {student_id!r}"


def execute_notebook(notebook, student_id, course="example-course"):
    """Execute the code cells in this process, omitting plots, and return their namespace."""
    set_student_id(notebook, student_id)
    namespace = {}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            code = cell.source.replace("example-course", course).partition("mlr.plots.")[0]
            with contextlib.redirect_stdout(io.StringIO()):
                exec(code, namespace)
    return namespace


def format_assignments(namespace, variable_names):
    """Return code that assigns each of `variable_names` its value in `namespace`, as a literal."""
    return "\n".join(
        f"{name} = {np.asarray(namespace[name]).tolist()!r}" for name in variable_names
    )
