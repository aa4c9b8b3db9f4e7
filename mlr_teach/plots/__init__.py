"""Plotting functions that draw on a matplotlib Axes, in one theme.

diagnostic_plots  residual, Q-Q, scale-location, leverage, added-variable and coefficient plots
marks             drawing primitives: points, lines, polygons, histograms and ellipses
scene             orthographic projection of three-dimensional data
theme             colours, figure size, subplots, titles and labels
labels            the Label artist and its text rasterizer
label_layout      positioning of labels so that they do not overlap
outlier_labels    selection and labelling of the most extreme observations
formatting        numbers and names as text for labels and captions
picture           a rendered figure as a notebook output
"""

from mlr_teach.plots.diagnostic_plots import (
    added_variable,
    coefficients,
    diagnostics,
    leverage,
    qq,
    residuals,
    scale_location,
)
from mlr_teach.plots.formatting import format_number, format_p_label
from mlr_teach.plots.marks import band, curve, dots, ellipses, histogram, region, rings, segments
from mlr_teach.plots.picture import Picture, show
from mlr_teach.plots.scene import Scene
from mlr_teach.plots.theme import heading, label, panels

__all__ = [
    "Picture",
    "Scene",
    "added_variable",
    "band",
    "coefficients",
    "curve",
    "diagnostics",
    "dots",
    "ellipses",
    "format_number",
    "format_p_label",
    "heading",
    "histogram",
    "label",
    "leverage",
    "panels",
    "qq",
    "region",
    "residuals",
    "rings",
    "scale_location",
    "segments",
    "show",
]
