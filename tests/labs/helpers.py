"""Functions that inspect a lab's figure and controls."""

from itertools import combinations

import ipywidgets as widgets
import numpy as np
from matplotlib.patches import Polygon
from matplotlib.transforms import Bbox

from mlr_teach.plots.labels import Label


def get_plotted_points(lab, gid):
    """Return the x and y values of the only artist with this `gid`, without NaN separators."""
    (artist,) = lab.figure.findobj(lambda artist: artist.get_gid() == gid)
    points = artist.get_xy() if isinstance(artist, Polygon) else artist.get_xydata()
    return points[~np.isnan(points).any(axis=1)].T


def get_boundary_values(control):
    """Return a slider's minimum and maximum, or every value of a dropdown or checkbox."""
    if isinstance(control, widgets.Checkbox):
        return [False, True]
    if isinstance(control, widgets.SelectionSlider | widgets.Dropdown):
        options = control.options
        if isinstance(options, dict):
            values = list(options.values())
        else:
            values = [option[1] if isinstance(option, tuple) else option for option in options]
        return values if isinstance(control, widgets.Dropdown) else [values[0], values[-1]]
    return [control.min, control.max] if hasattr(control, "min") else []


def find_label_layout_errors(figure):
    """Return a message for each label that `figure` clips and for each pair that overlaps."""
    labels = []
    for ax in filter(lambda ax: ax.get_visible(), figure.axes):
        artists = [*ax.texts, ax.title]
        if ax.axison:
            artists += [ax.xaxis.label, ax.yaxis.label, *_iter_tick_labels(ax)]
        for artist in artists:
            if artist.get_visible() and artist.get_text().strip():
                raster_box = isinstance(artist, Label) and artist.get_bbox()
                box = Bbox.from_extents(*raster_box) if raster_box else artist.get_window_extent()
                if box.width > 1:  # Matplotlib gives a hidden label a one-pixel box.
                    labels.append((artist.get_text(), box.padded(-2)))
    errors = [
        f"clipped: {text}" for text, box in labels if figure.bbox.count_contains(box.corners()) < 4
    ]
    return errors + [
        f"overlap: {first_text} | {second_text}"
        for (first_text, first_box), (second_text, second_box) in combinations(labels, 2)
        if first_box.overlaps(second_box)
    ]


def _iter_tick_labels(ax):
    for axis in (ax.xaxis, ax.yaxis):
        low, high = sorted(axis.get_view_interval())
        ticks = axis.get_major_ticks(len(axis.get_majorticklocs()))
        yield from (tick.label1 for tick in ticks if low <= tick.get_loc() <= high)
