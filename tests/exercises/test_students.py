"""A student's data is determined by the problem set, the course and the student ID."""

import hashlib

import pytest

import mlr_teach as mlr
from mlr_teach import students

STUDENT_IDS = [f"s{index}" for index in range(12)]


def compute_digest(problem_set, course, student_id):
    text = students.data(problem_set, course, student_id).to_csv(lineterminator="\n")
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def generate_samples(problem_set):
    return [students.data(problem_set, "term", student_id) for student_id in STUDENT_IDS]


def test_data_matches_pinned_digests():
    """Work is graded on a different machine. Change these digests only between terms."""
    assert {
        problem_set: compute_digest(problem_set, "term", "ada")
        for problem_set in students.DATA_GENERATORS
    } == {
        "ps1": "606c9b05a354",
        "ps2": "d5875595c58f",
        "ps3": "9f1c11621fff",
        "ps4": "a0eece432181",
        "ps5": "d33911122324",
    }


def test_data_differs_by_course_and_id():
    keys = [("term", "ada"), ("term", "adb"), ("term2", "ada"), ("terma", "da")]
    assert len({compute_digest("ps1", *key) for key in keys}) == len(keys)


@pytest.mark.parametrize("student_id", ["ZOË", " zoë\n", "zoe\N{COMBINING DIAERESIS}"])
def test_id_ignores_case_whitespace_and_unicode_form(student_id):
    assert compute_digest("ps1", "term", student_id) == compute_digest("ps1", "term", "zoë")
    assert students.whose(student_id) == "Simulated data for 'zoë'."


@pytest.mark.parametrize("student_id", ["", "  ", None, ..., 1234])
def test_data_rejects_missing_id(student_id):
    with pytest.raises(mlr.ModelError, match="Type your ID between the quotes"):
        students.data("ps1", "term", student_id)


def test_data_rejects_unknown_problem_set():
    with pytest.raises(mlr.ModelError, match="no problem set 'ps9'. Choose from ps1, "):
        students.data("ps9", "term", "ada")


@pytest.mark.parametrize("student_id", ["bo", "", None])
def test_autograde_takes_id_from_directory(student_id, tmp_path, monkeypatch):
    expected_digest = compute_digest("ps1", "term", "ada")
    monkeypatch.setattr(students, "_AUTOGRADE_DIRECTORY", tmp_path / "autograded/Ada/ps1")
    assert compute_digest("ps1", "term", student_id) == expected_digest


def test_autograde_rejects_unknown_directory_structure(tmp_path, monkeypatch):
    monkeypatch.setattr(students, "_AUTOGRADE_DIRECTORY", tmp_path / "ada/autograded/ps1")
    with pytest.raises(mlr.ModelError, match="Cannot determine the student ID"):
        students.data("ps1", "term", "ada")


def test_ps1_has_high_leverage_row():
    for rounds in generate_samples("ps1"):
        assert mlr.fit("minutes ~ .", rounds).leverage[rounds["distance"].idxmax()] > 0.6


def test_ps2_fertiliser_slope_changes_sign():
    for fields in generate_samples("ps2"):
        unadjusted, adjusted = (
            mlr.fit(f"harvest ~ {terms}", fields) for terms in ("fertiliser", ".")
        )
        assert unadjusted.coef["fertiliser"] < 0 < adjusted.coef["fertiliser"]


def test_ps3_load_and_stops_are_collinear():
    assert all(trips["load"].corr(trips["stops"]) > 0.9 for trips in generate_samples("ps3"))


def test_ps4_area_confounds_district():
    for flats in generate_samples("ps4"):
        unadjusted, adjusted = (mlr.fit(f"rent ~ {terms}", flats) for terms in ("district", "."))
        assert adjusted.coef["district[suburb]"] < min(0, unadjusted.coef["district[suburb]"] - 150)


def test_ps5_outlier_has_largest_cooks_distance():
    for hotels in generate_samples("ps5"):
        distances = mlr.fit("water ~ .", hotels).influence()["cooks_distance"]
        assert distances.idxmax() == (hotels["water"] / hotels["guests"]).idxmin()
