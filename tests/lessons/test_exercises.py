"""Properties that every exercise in the catalog must satisfy."""

import numpy as np
import pandas as pd
import pytest

import mlr_teach as mlr
from mlr_teach.exercises import Derivation, Function, Number

pytestmark = pytest.mark.parametrize("exercise_id", mlr.exercises.catalog())

INVALID_ANSWERS = [
    "banana <b>",
    -987654.321,
    float("nan"),
    10**5000,
    1j,
    {"a": 1},
    [[1, 2], [3]],
    np.zeros((7, 2, 3)),
    pd.DataFrame({"a": ["x"]}),
    object(),
    lambda: 1 / 0,
    lambda *_: "text",
]


def test_exercise_accepts_solution_and_identifies_each_mistake(exercise_id):
    exercise = mlr.exercises.catalog()[exercise_id]()
    assert exercise.check(exercise.right).correct
    assert len({mistake.message for mistake in exercise.mistakes}) == len(exercise.mistakes) >= 1
    for mistake in exercise.mistakes:
        feedback = exercise.check(mistake.answer)
        assert (feedback.correct, feedback.message) == (False, mistake.message)
    if isinstance(exercise, Number):
        round_to_four_digits = np.vectorize(lambda value: float(f"{value:.4g}"))
        assert exercise.check(round_to_four_digits(np.asarray(exercise.right, dtype=float))).correct
    if isinstance(exercise, Function):
        assert len(exercise.cases) >= 3
    if isinstance(exercise, Derivation):
        start, end = exercise.start, exercise.end
        for trivial_chain in (
            f"{end} = {end}",
            f"{start} = {end}",
            f"{start} = {start} + 0 = {end}",
        ):
            assert not exercise.check(trivial_chain).correct


def test_exercise_rejects_blank_and_invalid_answers_with_short_message(exercise_id):
    exercise = mlr.exercises.catalog()[exercise_id]()
    for answer in [..., None, "", *INVALID_ANSWERS]:
        feedback = exercise.check(answer)
        assert not feedback.correct and 0 < len(feedback.message) < 500
