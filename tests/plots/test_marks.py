"""Histograms, the Scene projection and number formatting."""

import numpy as np
import pytest

from mlr_teach.plots import Scene, format_number, format_p_label, histogram, panels, show


def test_histogram_density_counts_out_of_range_values():
    _, (ax,) = panels()
    x, y = histogram(ax, [0.5, 0.6, 2, 99], [0, 1, 3]).get_xy().T
    assert y[1:5].tolist() == [0.5, 0.5, 0.125, 0.125]
    assert np.trapezoid(y, x) == pytest.approx(0.75)


def test_histogram_extends_automatic_axis_limits():
    figure, (ax,) = panels()
    histogram(ax, [10.1, 10.1, 10.3], [10, 10.2, 10.4])
    show(figure, "A histogram.")
    assert ax.viewLim.contains(10.01, 0) and ax.viewLim.contains(10.39, 3.3)


@pytest.mark.parametrize(("turn", "tilt"), [(0, 0), (35, 20), (-120, 60)])
def test_scene_projection_is_orthographic_for_equal_ranges(turn, tilt):
    _, (ax,) = panels()
    scene = Scene(ax, [(-1, 1)] * 3)
    scene.set_camera(turn, tilt)
    projection = scene.project(np.eye(3))
    assert projection @ projection.T == pytest.approx(np.eye(2))
    assert projection[:, 2] == pytest.approx([0, np.cos(np.radians(tilt))])


def test_format_number_handles_signs_and_thousands():
    assert format_number(-1e-16) == "0.00"
    assert format_number(-1234.5, 1) == "−1,234.5"
    assert format_number(2, 0, signed=True) == "+2"


def test_format_p_label_uses_inequality_below_minimum():
    assert [format_p_label(0.0321), format_p_label(1e-9)] == ["p = 0.032", "p < 0.001"]
