"""The colours, size and style of every figure. Each concept has one colour.

The style is set on each figure and never through rcParams, so the user's own plots are unaffected.
"""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from mlr_teach.plots.labels import Label

# Based on the Okabe-Ito palette, which is safe for colour-blind readers.
DATA = "#2f3b47"
FIT = "#0072b2"
RESIDUAL = "#d55e00"
TRUTH = "#00875f"
ACCENT = "#b0508c"
MUTED = "#7b8691"
GRID = "#dde2e7"
BACKGROUND = "#ffffff"
GROUPS = ("#d98e00", "#3fa3dc", ACCENT, TRUTH, DATA, RESIDUAL)

FIGURE_WIDTH, FIGURE_HEIGHT = 7.6, 3.3  # In inches.
PIXEL_RATIO = 2  # Image pixels per CSS pixel, for high-DPI screens.
DPI = 100 * PIXEL_RATIO


def apply_theme(ax: Axes) -> Axes:
    """Style the spines, ticks and axis labels of `ax`, and return it."""
    ax.set_facecolor(BACKGROUND)
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(MUTED)
    ax.tick_params(which="both", color=MUTED, labelcolor=DATA, labelsize=9)
    ax.locator_params(nbins=6)
    for axis_label in (ax.xaxis.label, ax.yaxis.label):
        axis_label.set(color=DATA, fontsize=10)
    ax.set_title("", color=DATA)
    return ax


def panels(
    columns: int = 1,
    rows: int = 1,
    height: float = FIGURE_HEIGHT,
    widths: Sequence[float] | None = None,
) -> tuple[Figure, list[Axes]]:
    """Create a figure with a grid of subplots in the course's theme.

    The figure is 7.6 inches wide. It is not registered with pyplot, so pass it to `show` or to
    `Lab` to display it.

    Parameters
    ----------
    columns, rows : int, default 1
        The shape of the grid. Unlike in `plt.subplots`, `columns` comes first.
    height : float, default 3.3
        The height of the figure in inches.
    widths : sequence of float, optional
        The relative width of each column. By default the widths are equal.

    Returns
    -------
    figure : matplotlib.figure.Figure
        The new figure.
    axes : list of matplotlib.axes.Axes
        The subplots in row-major order. This is a list even if there is only one.

    Examples
    --------
    >>> import mlr_teach as mlr
    >>> figure, (left_ax, right_ax) = mlr.plots.panels(2, height=3, widths=[2, 1])
    >>> figure.get_size_inches().tolist()
    [7.6, 3.0]
    """
    # The padding keeps text away from the image border, which is visible on a dark theme.
    layout = ConstrainedLayoutEngine(h_pad=0.09, w_pad=0.07)
    figure = Figure((FIGURE_WIDTH, height), dpi=DPI, facecolor=BACKGROUND, layout=layout)
    FigureCanvasAgg(figure)
    grid = figure.subplots(rows, columns, squeeze=False, width_ratios=widths)
    return figure, [apply_theme(ax) for ax in grid.flat]


def heading(ax: Axes, text: str) -> None:
    """Set the title of a subplot, in the course's theme.

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        The subplot.
    text : str
        The title.

    Examples
    --------
    >>> import mlr_teach as mlr
    >>> figure, (ax,) = mlr.plots.panels()
    >>> mlr.plots.heading(ax, "Residuals")
    >>> ax.get_title()
    'Residuals'
    """
    ax.set_title(text, fontsize=10, fontweight="bold", color=DATA)


def label(
    ax: Axes,
    x: float,
    y: float,
    text: str,
    color: str = DATA,
    offset: tuple[float, float] = (0, 0),
    **kwargs: Any,
) -> Label:
    """Annotate the point (x, y) with text.

    In a lab, the labels that `draw` adds are moved if necessary, so that they stay inside the
    Axes and do not overlap.

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        The Axes to draw on.
    x, y : float
        The point, in data coordinates.
    text : str
        The text of the label.
    color : str, default mlr.plots.theme.DATA
        The text colour.
    offset : tuple of float, default (0, 0)
        The offset (dx, dy) of the text from the point, in points (1/72 inch). Its signs set the
        alignment, so that the text extends away from the point. A zero centres the text.
    **kwargs
        Properties of `matplotlib.text.Annotation`, such as `fontsize`.

    Returns
    -------
    Label
        The artist, a subclass of `matplotlib.text.Annotation`.

    Examples
    --------
    >>> import mlr_teach as mlr
    >>> figure, (ax,) = mlr.plots.panels()
    >>> annotation = mlr.plots.label(ax, 0.5, 0.5, "mean", offset=(4, 0))
    >>> annotation.get_horizontalalignment()
    'left'
    """
    dx, dy = offset
    defaults: dict[str, Any] = {
        "ha": "left" if dx > 0 else "right" if dx < 0 else "center",
        "va": "bottom" if dy > 0 else "top" if dy < 0 else "center",
        "fontsize": 10,
        "zorder": 5,
        "clip_on": False,
    }
    kwargs = defaults | kwargs
    annotation = Label(text, (x, y), offset, textcoords="offset points", color=color, **kwargs)
    ax.add_artist(annotation)
    return annotation
