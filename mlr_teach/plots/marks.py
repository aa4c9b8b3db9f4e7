"""Drawing primitives. Each adds a single artist, so that a lab can redraw it quickly."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from numpy.typing import ArrayLike

from mlr_teach.plots.theme import DATA, FIT, RESIDUAL


def curve(ax: Axes, x: ArrayLike, y: ArrayLike, color: str = FIT, **kwargs: Any) -> Line2D:
    """Draw a line through the points (x, y), in order.

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        The Axes to draw on.
    x, y : array_like
        The coordinates of the points. A NaN breaks the line.
    color : str, default mlr.plots.theme.FIT
        The line colour.
    **kwargs
        Properties of `matplotlib.lines.Line2D`, such as `lw`, `linestyle` or `alpha`.

    Returns
    -------
    matplotlib.lines.Line2D
        The line.

    Examples
    --------
    >>> import mlr_teach as mlr
    >>> figure, (ax,) = mlr.plots.panels()
    >>> line = mlr.plots.curve(ax, [0, 1, 2], [0, 1, 4], linestyle="--")
    >>> line.get_xydata().tolist()
    [[0.0, 0.0], [1.0, 1.0], [2.0, 4.0]]
    """
    kwargs = {"lw": 2} | kwargs
    return ax.add_line(Line2D(np.ravel(x), np.ravel(y), color=color, **kwargs))


def dots(
    ax: Axes, x: ArrayLike, y: ArrayLike, color: str = DATA, size: float = 5, **kwargs: Any
) -> Line2D:
    """Draw a scatter plot with filled markers of one colour.

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        The Axes to draw on.
    x, y : array_like
        The coordinates of the points.
    color : str, default mlr.plots.theme.DATA
        The marker colour.
    size : float, default 5
        The marker diameter in points.
    **kwargs
        Properties of `matplotlib.lines.Line2D`, such as `marker` or `alpha`.

    Returns
    -------
    matplotlib.lines.Line2D
        One artist that holds all the markers.

    Examples
    --------
    >>> import mlr_teach as mlr
    >>> figure, (ax,) = mlr.plots.panels()
    >>> trees = mlr.datasets.load("trees")
    >>> points = mlr.plots.dots(ax, trees["diameter"], trees["volume"])
    >>> points.get_xydata().shape
    (31, 2)
    """
    defaults = {"linestyle": "none", "marker": "o", "markersize": size, "mew": 0, "zorder": 3}
    return curve(ax, x, y, color, **(defaults | kwargs))


def rings(
    ax: Axes, x: ArrayLike, y: ArrayLike, color: str = FIT, size: float = 7, **kwargs: Any
) -> Line2D:
    """Draw hollow markers, for fitted values or to highlight a point.

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        The Axes to draw on.
    x, y : array_like
        The coordinates of the points.
    color : str, default mlr.plots.theme.FIT
        The colour of the marker edge.
    size : float, default 7
        The marker diameter in points.
    **kwargs
        Properties of `matplotlib.lines.Line2D`, such as `marker` or `alpha`.

    Returns
    -------
    matplotlib.lines.Line2D
        One artist that holds all the markers.

    Examples
    --------
    >>> import mlr_teach as mlr
    >>> figure, (ax,) = mlr.plots.panels()
    >>> mlr.plots.rings(ax, 2, 5, size=12).get_xydata().tolist()
    [[2.0, 5.0]]
    """
    return dots(ax, x, y, color, size, **({"mfc": "none", "mew": 1.4} | kwargs))


def segments(
    ax: Axes,
    start: tuple[ArrayLike, ArrayLike],
    end: tuple[ArrayLike, ArrayLike],
    color: str = RESIDUAL,
    **kwargs: Any,
) -> Line2D:
    """Draw line segments, such as residuals, intervals or, with a large `lw`, bars.

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        The Axes to draw on.
    start, end : tuple of array_like
        The (x, y) coordinates of the endpoints. The four arrays are broadcast together.
    color : str, default mlr.plots.theme.RESIDUAL
        The line colour.
    **kwargs
        Properties of `matplotlib.lines.Line2D`, such as `lw`, `linestyle` or `alpha`.

    Returns
    -------
    matplotlib.lines.Line2D
        One artist that holds all the segments, each followed by a NaN.

    Examples
    --------
    >>> import mlr_teach as mlr
    >>> figure, (ax,) = mlr.plots.panels()
    >>> x, residuals = [1, 2], [0.5, -1.5]
    >>> mlr.plots.segments(ax, (x, 0), (x, residuals)).get_ydata().tolist()
    [0.0, 0.5, nan, 0.0, -1.5, nan]
    """
    x0, y0, x1, y1, separator = np.broadcast_arrays(*start, *end, np.nan)
    x, y = np.stack([x0, x1, separator], axis=-1), np.stack([y0, y1, separator], axis=-1)
    return curve(ax, x, y, color, **({"lw": 1.3, "solid_capstyle": "butt"} | kwargs))


def region(ax: Axes, x: ArrayLike, y: ArrayLike, color: str = FIT, **kwargs: Any) -> Polygon:
    """Draw a translucent filled polygon.

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        The Axes to draw on.
    x, y : array_like
        The coordinates of the vertices, in order.
    color : str, default mlr.plots.theme.FIT
        The fill colour.
    **kwargs
        Properties of `matplotlib.patches.Polygon`, such as `alpha` or `zorder`.

    Returns
    -------
    matplotlib.patches.Polygon
        The closed polygon.

    Examples
    --------
    >>> import mlr_teach as mlr
    >>> figure, (ax,) = mlr.plots.panels()
    >>> triangle = mlr.plots.region(ax, [0, 1, 1], [0, 0, 1])
    >>> triangle.get_xy().tolist()
    [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 0.0]]
    """
    kwargs = {"alpha": 0.18, "lw": 0} | kwargs
    polygon = Polygon(np.column_stack([x, y]), color=color, **kwargs)
    # add_patch would loop over every edge in Python to update the data limits.
    ax.add_artist(polygon)
    ax.update_datalim(polygon.get_xy())
    return polygon


def band(
    ax: Axes, x: ArrayLike, lower: ArrayLike, upper: ArrayLike, color: str = FIT, **kwargs: Any
) -> Polygon:
    """Shade the area between two curves.

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        The Axes to draw on.
    x : array_like
        The x coordinates, in order.
    lower, upper : array_like
        The y coordinates of the two curves, broadcast against `x`.
    color : str, default mlr.plots.theme.FIT
        The fill colour.
    **kwargs
        Properties of `matplotlib.patches.Polygon`, such as `alpha` or `zorder`.

    Returns
    -------
    matplotlib.patches.Polygon
        The closed polygon.

    Examples
    --------
    >>> import mlr_teach as mlr
    >>> figure, (ax,) = mlr.plots.panels()
    >>> mlr.plots.band(ax, [0, 1], lower=0, upper=[1, 2]).get_xy().tolist()
    [[0.0, 0.0], [1.0, 0.0], [1.0, 2.0], [0.0, 1.0], [0.0, 0.0]]
    """
    x, lower, upper = np.broadcast_arrays(x, lower, upper)
    return region(ax, np.r_[x, x[::-1]], np.r_[lower, upper[::-1]], color, **kwargs)


def histogram(
    ax: Axes, values: ArrayLike, edges: ArrayLike, color: str = FIT, **kwargs: Any
) -> Polygon:
    """Draw a histogram on the density scale.

    The area of a bar is the fraction of all `values` that lie in its bin. Values outside `edges`
    count towards the total, so the total area can be less than 1.

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        The Axes to draw on.
    values : array_like
        The sample.
    edges : array_like
        The bin edges, in increasing order.
    color : str, default mlr.plots.theme.FIT
        The fill colour.
    **kwargs
        Properties of `matplotlib.patches.Polygon`, such as `alpha` or `zorder`.

    Returns
    -------
    matplotlib.patches.Polygon
        The outline of all the bars.

    Examples
    --------
    >>> import mlr_teach as mlr
    >>> figure, (ax,) = mlr.plots.panels()
    >>> bars = mlr.plots.histogram(ax, [0.2, 0.7, 1.5, 9], edges=[0, 1, 2])
    >>> bars.get_xy()[1:5].tolist()
    [[0.0, 0.5], [1.0, 0.5], [1.0, 0.25], [2.0, 0.25]]
    """
    values, edges = np.ravel(values), np.asarray(edges)
    density = np.histogram(values, edges)[0] / (values.size * np.diff(edges))
    heights = np.r_[0, np.repeat(density, 2), 0]
    return region(ax, np.repeat(edges, 2), heights, color, **({"alpha": 0.4} | kwargs))


def ellipses(
    ax: Axes,
    centre: ArrayLike,
    covariance: ArrayLike,
    radii: ArrayLike,
    color: str = FIT,
    **kwargs: Any,
) -> Line2D:
    """Draw the ellipse (v - centre)' covariance⁻¹ (v - centre) = radius² for each radius.

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        The Axes to draw on.
    centre : array_like of shape (2,)
        The common centre of the ellipses.
    covariance : array_like of shape (2, 2)
        A symmetric positive definite matrix, such as a covariance matrix.
    radii : float or array_like
        The Mahalanobis distance of each ellipse from `centre`.
    color : str, default mlr.plots.theme.FIT
        The line colour.
    **kwargs
        Properties of `matplotlib.lines.Line2D`, such as `lw`, `linestyle` or `alpha`.

    Returns
    -------
    matplotlib.lines.Line2D
        One artist that holds all the ellipses, each followed by a NaN.

    Raises
    ------
    numpy.linalg.LinAlgError
        If `covariance` is not positive definite.

    Examples
    --------
    >>> import mlr_teach as mlr
    >>> figure, (ax,) = mlr.plots.panels()
    >>> contour = mlr.plots.ellipses(ax, [0, 0], covariance=[[4, 0], [0, 1]], radii=3)
    >>> contour.get_xydata()[:-1].max(axis=0).round(2).tolist()
    [6.0, 3.0]
    """
    angles = np.r_[np.linspace(0, 2 * np.pi, 121), np.nan]
    cholesky_factor = np.linalg.cholesky(np.asarray(covariance))
    unit_ellipse = np.column_stack([np.cos(angles), np.sin(angles)]) @ cholesky_factor.T
    x, y = (np.asarray(centre) + np.multiply.outer(np.ravel(radii), unit_ellipse)).reshape(-1, 2).T
    return curve(ax, x, y, color, **kwargs)
