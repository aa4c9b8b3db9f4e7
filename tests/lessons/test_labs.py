"""Invariants of every lab. The plotted values are tested in each lesson's own test file."""

import re

import pytest

import mlr_teach as mlr
from tests.labs.helpers import find_label_layout_errors, get_boundary_values


def assert_valid_frame(lab):
    """Assert no error, no NaN, infinity or negative zero in the caption, and no label overlap."""
    assert lab.error is None, lab.get_values()
    assert lab.sentence and not re.search(r"\b(nan|inf)\b|[-−]0\.0+(?!\d)", lab.sentence)
    assert find_label_layout_errors(lab.figure) == [], lab.get_values()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", mlr.labs.catalog())
def test_boundary_values_render_changed_valid_frames(name):
    lab = mlr.labs.catalog()[name]()
    initial_frame, initial_caption = lab.image.value, lab.sentence
    assert_valid_frame(lab)
    assert len(lab.alt) > 40
    for control in lab.controls.values():
        assert control.description
        initial_value = control.value
        for value in get_boundary_values(control):
            if value != initial_value:
                control.value = value
                assert lab.image.value != initial_frame, f"{control.description} = {value}"
                assert_valid_frame(lab)
        lab.reset()
    for index in (0, -1):
        for control in filter(get_boundary_values, lab.controls.values()):
            control.value = get_boundary_values(control)[index]
        assert_valid_frame(lab)
    lab.reset()
    if lab.seed is not None:
        lab.buttons["resample"].click()
        assert lab.image.value != initial_frame
        assert_valid_frame(lab)
    lab.buttons["reset"].click()
    assert (lab.image.value, lab.sentence) == (initial_frame, initial_caption)
