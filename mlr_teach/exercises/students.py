"""Each student's data for the problem sets, seeded by the set, the course name and the student ID.

nbgrader does not pass the student ID to the kernel, but it autogrades in autograded/ID/SET. During
autograding the ID is therefore taken from the working directory, and `student_id` is ignored.
"""

import hashlib
import json
import os
import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd

from mlr_teach.errors import ModelError
from mlr_teach.exercises.data_generators import DATA_GENERATORS

# Evaluated at import. nbgrader_config.py imports this module before the first cell runs, so a cell
# that changes the working directory or the environment has no effect on it.
_AUTOGRADE_DIRECTORY = Path.cwd() if os.environ.get("NBGRADER_EXECUTION") == "autograde" else None


def data(problem_set: str, course: str, student_id: str) -> pd.DataFrame:
    """Generate one student's simulated data for a problem set.

    Parameters
    ----------
    problem_set : {"ps1", "ps2", "ps3", "ps4", "ps5"}
        The name of the problem set.
    course : str
        The name of the course. Another name gives every student different data.
    student_id : str
        The student's ID. Letter case and surrounding whitespace are ignored. During autograding
        the name of the submission's directory is used instead.

    Returns
    -------
    pandas.DataFrame
        A new table, identical on every machine for the same arguments. The last column is the
        response, and the problem set describes each column.

    Raises
    ------
    ModelError
        If `problem_set` is unknown, or `student_id` is blank or not a string.

    Examples
    --------
    >>> import mlr_teach as mlr
    >>> trips = mlr.students.data("ps3", "example-course", "ab123")
    >>> len(trips), list(trips.columns)
    (30, ['distance', 'climb', 'load', 'stops', 'energy'])
    >>> trips.equals(mlr.students.data("ps3", "example-course", "AB123"))
    True
    """
    if problem_set not in DATA_GENERATORS:
        raise ModelError(
            f"There is no problem set {problem_set!r}. Choose from {', '.join(DATA_GENERATORS)}."
        )
    return DATA_GENERATORS[problem_set](random_state(problem_set, course, student_id))


def random_state(problem_set: str, course: str, student_id: str) -> np.random.RandomState:
    """Return a random number generator seeded for one student, to simulate data of your own.

    Parameters
    ----------
    problem_set : str
        Any name for the problem set. Each name gives a different stream.
    course : str
        The name of the course.
    student_id : str
        The student's ID, treated as in `data`.

    Returns
    -------
    numpy.random.RandomState
        A new generator, whose stream is identical on every machine for the same arguments.

    Raises
    ------
    ModelError
        If `student_id` is blank or not a string.

    Examples
    --------
    >>> import mlr_teach as mlr
    >>> rng = mlr.students.random_state("orchard", "example-course", "ab123")
    >>> rng.uniform(5, 40, 3).round().tolist()
    [22.0, 9.0, 15.0]
    """
    key = json.dumps([problem_set, course, _resolve_student_id(student_id)])
    # NumPy keeps RandomState's stream fixed between releases. Generator's may change.
    return np.random.RandomState(np.frombuffer(hashlib.sha256(key.encode()).digest(), dtype="<u4"))


def whose(student_id: str) -> str:
    """Return a message that names the student whose data `data` generates.

    Parameters
    ----------
    student_id : str
        The ID entered in the notebook.

    Returns
    -------
    str
        The message. During autograding it is a warning to the grader if `student_id` differs from
        the ID of the submission.

    Raises
    ------
    ModelError
        If `student_id` is blank or not a string.

    Examples
    --------
    >>> import mlr_teach as mlr
    >>> print(mlr.students.whose(" AB123"))
    Simulated data for 'ab123'.
    """
    resolved_id = _resolve_student_id(student_id)
    if _normalize_student_id(str(student_id)) == resolved_id:
        return f"Simulated data for {resolved_id!r}."
    return (
        f"Marked on the data of {resolved_id!r}, but the notebook gives the ID {student_id!r}. "
        "Numbers typed into the answers may come from other data."
    )


def _resolve_student_id(student_id: str) -> str:
    """Return the normalized ID: the submission's during autograding, otherwise `student_id`."""
    if _AUTOGRADE_DIRECTORY is not None:
        if _AUTOGRADE_DIRECTORY.parent.parent.name != "autograded":
            raise ModelError(
                f"Cannot determine the student ID from {_AUTOGRADE_DIRECTORY}. Use nbgrader's "
                "default directory structure, so that it autogrades in autograded/ID/SET."
            )
        return _normalize_student_id(_AUTOGRADE_DIRECTORY.parent.name)
    if not isinstance(student_id, str) or not student_id.strip():
        raise ModelError(
            "`student_id` must be a non-empty string. Type your ID between the quotes, as in "
            'student_id = "ab123", and run that cell.'
        )
    return _normalize_student_id(student_id)


def _normalize_student_id(student_id: str) -> str:
    """Apply Unicode NFKC to `student_id`, strip surrounding whitespace and fold its case."""
    return unicodedata.normalize("NFKC", student_id).strip().casefold()
