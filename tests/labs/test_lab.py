"""The Lab class: redrawing, seeds, error display and the MIME bundle."""

from io import BytesIO

import ipywidgets as widgets
import numpy as np
import pytest
from PIL import Image

import mlr_teach as mlr
from mlr_teach.labs import Lab, slider, steps, switch
from mlr_teach.plots import curve, dots, label, panels
from tests.labs.helpers import find_label_layout_errors, get_plotted_points


def build_line_lab(error=None):
    """Return a lab that raises `error` if slope > 2, and a list of the slope in each draw call."""
    figure, (ax,) = panels()
    ax.set(xlim=(0, 1), ylim=(-5, 5))
    drawn_slopes = []

    def draw(slope, extend_ylim, seed):
        drawn_slopes.append(slope)
        if error and slope > 2:
            raise error
        ax.set_ylim(-50 if extend_ylim else -5, 5)
        curve(ax, [0, 1], [0, slope], gid="line")
        dots(ax, [0.2, 0.8], np.random.default_rng(seed).normal(size=2), gid="sample")
        return f"Slope {slope} <b>"

    controls = {"slope": slider("Slope", -3, 3, 1.0, 0.5), "extend_ylim": switch("Extend y axis")}
    return Lab("A line", figure, draw, controls, alt="A line and two points."), drawn_slopes


def get_caption_html(lab):
    return "".join(child.value for child in lab.widget.children if isinstance(child, widgets.HTML))


def test_control_change_redraws_synchronously_and_removes_old_artists():
    lab, _ = build_line_lab()
    initial_frame = lab.image.value
    lab.controls["slope"].value = -2
    assert lab.image.value != initial_frame
    assert get_plotted_points(lab, "line")[1].tolist() == [0, -2]
    assert len(lab.figure.axes[0].lines) == 2


def test_set_redraws_once():
    lab, drawn_slopes = build_line_lab()
    lab.set(slope=2, extend_ylim=True)
    assert drawn_slopes == [1, 2]


def test_blitted_frame_matches_full_redraw_after_limits_change():
    lab, _ = build_line_lab()
    for values in ({"slope": 3}, {"extend_ylim": True}, {"slope": -1}, {"extend_ylim": False}):
        lab.set(**values)
        actual = np.asarray(Image.open(BytesIO(lab.image.value)), dtype=float)
        lab.figure.canvas.draw()
        expected = np.asarray(lab.figure.canvas.buffer_rgba(), dtype=float)[..., :3]
        assert (abs(actual - expected).max(axis=2) > 90).sum() < 100


def test_only_buttons_change_seed():
    lab, _ = build_line_lab()
    initial_sample = get_plotted_points(lab, "sample").tolist()
    lab.set(slope=0)
    assert get_plotted_points(lab, "sample").tolist() == initial_sample
    lab.buttons["resample"].click()
    assert get_plotted_points(lab, "sample").tolist() != initial_sample
    assert lab.controls["slope"].value == 0
    lab.buttons["reset"].click()
    assert get_plotted_points(lab, "sample").tolist() == initial_sample
    assert lab.controls["slope"].value == 1


def test_labs_share_no_state():
    (first_lab, _), (second_lab, _) = build_line_lab(), build_line_lab()
    initial_frame = second_lab.image.value
    first_lab.set(slope=3)
    first_lab.resample()
    second_lab.refresh()
    assert second_lab.image.value == initial_frame


@pytest.mark.parametrize("error", [KeyError("bad slope"), mlr.ModelError("bad slope")])
def test_draw_error_is_displayed_until_next_successful_draw(error):
    lab, _ = build_line_lab(error)
    lab.set(slope=3)
    assert lab.error is error and "bad slope" in get_caption_html(lab)
    lab.set(slope=0)
    assert lab.error is None and "bad slope" not in get_caption_html(lab)


def test_caption_is_html_escaped():
    assert "Slope 1.0 &lt;b&gt;" in get_caption_html(build_line_lab()[0])


def test_mime_bundle_has_widget_snapshot_and_plain_text():
    data, metadata = build_line_lab()[0]._repr_mimebundle_()
    assert {"application/vnd.jupyter.widget-view+json", "image/png"} < set(data)
    assert data["text/plain"] == "Lab: A line\nSlope 1.0 <b>"
    assert metadata["image/png"]["alt"].startswith("A line and two points.")


def test_mime_bundle_metadata_marks_output_as_lab():
    _, metadata = build_line_lab()[0]._repr_mimebundle_()
    assert metadata["mlr_teach"] == {"lab": True}


def test_overlapping_and_clipped_labels_are_repositioned():
    figure, (ax,) = panels()
    ax.set(xlim=(0, 1), ylim=(0, 1))

    def draw(x):
        for text in ("one long label", "another long label", "a third"):
            label(ax, x, 1, text, offset=(5, 5))
        return "Three labels."

    lab = Lab("Labels", figure, draw, {"x": steps("Position", [0.5, 1.0], 1.0)}, alt="Labels.")
    assert find_label_layout_errors(lab.figure) == []
    label(ax, 0.5, 0.5, "stacked"), label(ax, 0.5, 0.5, "stacked")
    assert find_label_layout_errors(lab.figure) == ["overlap: stacked | stacked"]


def test_unknown_lab_error_mentions_catalog():
    with pytest.raises(AttributeError, match="catalog"):
        mlr.labs.no_such_lab()


def test_slider_with_default_step_keeps_fractional_values():
    control = slider("x", 0.5, 4.5, 1.5)
    assert (control.min, control.max, control.value) == (0.5, 4.5, 1.5)
    assert control.readout_format == ".1f"
