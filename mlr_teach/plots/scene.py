"""Orthographic projection of 3D data onto a 2D Axes, which a lab can redraw quickly."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from numpy.typing import ArrayLike, NDArray

from mlr_teach.plots import marks
from mlr_teach.plots.theme import DATA, FIT, GRID, MUTED, label

ARROWHEAD_LENGTH = 0.1  # In projected coordinates.


class Scene:
    """A three-dimensional view, drawn by orthographic projection on an ordinary Axes.

    The box given by `limits` is scaled to the cube [-1, 1]³ and then projected. A point is a
    sequence of three coordinates, and the third axis is vertical. `mlr.labs.camera` creates
    sliders for the arguments of `set_camera`.

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        The Axes to draw on. Its limits are set, and its ticks and spines are hidden.
    limits : array_like of shape (3, 2)
        The (low, high) range of each axis. Ranges of equal width preserve lengths and angles.
    zoom : float, default 1
        The magnification. At 1, the whole cube is visible from every camera angle.
    aspect : float, default 1.15
        The width of the view divided by its height.

    Examples
    --------
    >>> import mlr_teach as mlr
    >>> figure, (ax,) = mlr.plots.panels()
    >>> scene = mlr.plots.Scene(ax, limits=[(0, 4)] * 3)
    >>> scene.draw_axes(["y₁", "y₂", "y₃"])
    >>> arrow = scene.draw_arrow([0, 0, 0], [1, 3, 2], "black")
    >>> mlr.plots.show(figure, alt="A vector in three dimensions.")
    Figure: A vector in three dimensions.
    """

    def __init__(self, ax: Axes, limits: ArrayLike, zoom: float = 1, aspect: float = 1.15) -> None:
        self.ax = ax
        self.limits = np.asarray(limits, dtype=float)
        half_height = 1.8 / zoom  # The cube's vertices are √3 < 1.8 from its centre.
        half_width = aspect * half_height
        ax.set(xlim=(-half_width, half_width), ylim=(-half_height, half_height), aspect="equal")
        ax.set_axis_off()
        self.set_camera(turn=30, tilt=20)

    def set_camera(self, turn: float, tilt: float) -> None:
        """Set the camera angles for later drawing calls. Existing artists do not move.

        Parameters
        ----------
        turn : float
            The azimuth: the rotation about the third axis, in degrees. Initially 30.
        tilt : float
            The elevation above the plane of the first two axes, in degrees. Initially 20.

        Examples
        --------
        >>> import mlr_teach as mlr
        >>> figure, (ax,) = mlr.plots.panels()
        >>> scene = mlr.plots.Scene(ax, [(-1, 1)] * 3)
        >>> scene.set_camera(turn=0, tilt=90)  # The view from above.
        >>> scene.project([0.5, 0.25, 1]).round(2).tolist()
        [0.5, 0.25]
        """
        azimuth, elevation = np.radians([turn, tilt])
        x_basis = [np.cos(azimuth), np.sin(azimuth), 0]
        y_basis = [
            -np.sin(azimuth) * np.sin(elevation),
            np.cos(azimuth) * np.sin(elevation),
            np.cos(elevation),
        ]
        self._projection_matrix = np.column_stack([x_basis, y_basis])

    def project(self, points: ArrayLike) -> NDArray[np.float64]:
        """Project points to the two-dimensional data coordinates of the Axes.

        Parameters
        ----------
        points : array_like of shape (n, 3) or (3,)
            The points to project.

        Returns
        -------
        ndarray of shape (2, n) or (2,)
            The x coordinates, then the y coordinates.

        Examples
        --------
        >>> import mlr_teach as mlr
        >>> figure, (ax,) = mlr.plots.panels()
        >>> scene = mlr.plots.Scene(ax, [(-1, 1)] * 3)
        >>> x, y = scene.project([[1, 0, 0], [0, 0, 1]]).round(2)
        >>> x.tolist(), y.tolist()
        ([0.87, 0.0], [-0.17, 0.94])
        """
        low, high = self.limits.T
        return ((2 * (np.asarray(points) - low) / (high - low) - 1) @ self._projection_matrix).T

    def draw_dots(
        self, points: ArrayLike, color: str = DATA, size: float = 5, **kwargs: Any
    ) -> Line2D:
        """Draw a filled marker at each point.

        Parameters
        ----------
        points : array_like of shape (n, 3) or (3,)
            The points.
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
        >>> scene = mlr.plots.Scene(ax, [(-1, 1)] * 3)
        >>> scene.draw_dots([[1, 0, 0], [0, 0, 1]]).get_xydata().round(2).tolist()
        [[0.87, -0.17], [0.0, 0.94]]
        """
        x, y = self.project(points)
        return marks.dots(self.ax, x, y, color, size, **kwargs)

    def draw_curve(self, points: ArrayLike, color: str = FIT, **kwargs: Any) -> Line2D:
        """Draw a line through the points, in order.

        Parameters
        ----------
        points : array_like of shape (n, 3)
            The points.
        color : str, default mlr.plots.theme.FIT
            The line colour.
        **kwargs
            Properties of `matplotlib.lines.Line2D`, such as `lw`, `linestyle` or `alpha`.

        Returns
        -------
        matplotlib.lines.Line2D
            The projected line.

        Examples
        --------
        >>> import mlr_teach as mlr
        >>> figure, (ax,) = mlr.plots.panels()
        >>> scene = mlr.plots.Scene(ax, [(-1, 1)] * 3)
        >>> scene.draw_curve([[0, 0, 0], [1, 0, 0]]).get_xydata().round(2).tolist()
        [[0.0, 0.0], [0.87, -0.17]]
        """
        x, y = self.project(points)
        return marks.curve(self.ax, x, y, color, **kwargs)

    def draw_segments(
        self, starts: ArrayLike, ends: ArrayLike, color: str, **kwargs: Any
    ) -> Line2D:
        """Draw a line segment from each start point to its end point.

        Parameters
        ----------
        starts, ends : array_like of shape (n, 3)
            The endpoints of the segments.
        color : str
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
        >>> scene = mlr.plots.Scene(ax, [(-1, 1)] * 3)
        >>> scene.draw_segments([[0, 0, 0]], [[0, 0, 1]], "red").get_ydata().round(2).tolist()
        [0.0, 0.94, nan]
        """
        (x0, y0), (x1, y1) = self.project(starts), self.project(ends)
        return marks.segments(self.ax, (x0, y0), (x1, y1), color, **kwargs)

    def draw_region(self, corners: ArrayLike, color: str = FIT, **kwargs: Any) -> Polygon:
        """Draw a translucent filled polygon.

        Parameters
        ----------
        corners : array_like of shape (n, 3)
            The vertices, in order.
        color : str, default mlr.plots.theme.FIT
            The fill colour.
        **kwargs
            Properties of `matplotlib.patches.Polygon`, such as `alpha` or `zorder`.

        Returns
        -------
        matplotlib.patches.Polygon
            The projected polygon.

        Examples
        --------
        >>> import mlr_teach as mlr
        >>> figure, (ax,) = mlr.plots.panels()
        >>> scene = mlr.plots.Scene(ax, [(-1, 1)] * 3)
        >>> triangle = scene.draw_region([[0, 0, 0], [1, 0, 0], [0, 0, 1]])
        >>> triangle.get_xy().round(2).tolist()
        [[0.0, 0.0], [0.87, -0.17], [0.0, 0.94], [0.0, 0.0]]
        """
        x, y = self.project(corners)
        return marks.region(self.ax, x, y, color, **kwargs)

    def draw_plane(self, corner: ArrayLike, u: ArrayLike, v: ArrayLike, color: str = FIT) -> None:
        """Draw part of a plane as a parallelogram with grid lines.

        Parameters
        ----------
        corner : array_like of shape (3,)
            One vertex of the parallelogram.
        u, v : array_like of shape (3,)
            The vectors from `corner` to its two adjacent vertices.
        color : str, default mlr.plots.theme.FIT
            The colour of the fill and of the grid lines.

        Examples
        --------
        >>> import mlr_teach as mlr
        >>> figure, (ax,) = mlr.plots.panels()
        >>> scene = mlr.plots.Scene(ax, [(-1, 1)] * 3)
        >>> scene.draw_plane([-1, -1, 0], [2, 0, 0], [0, 2, 0])
        >>> mlr.plots.show(figure, alt="A horizontal plane.")
        Figure: A horizontal plane.
        """
        origin, u, v = np.array([corner, u, v], dtype=float)
        self.draw_region([origin, origin + u, origin + u + v, origin + v], color, alpha=0.1)
        fractions = np.linspace(0, 1, 7)[:, None]
        starts = origin + np.r_[fractions * u, fractions * v]
        ends = starts + np.repeat([v, u], len(fractions), axis=0)
        self.draw_segments(starts, ends, color, lw=0.5, alpha=0.35, zorder=1)

    def draw_arrow(self, start: ArrayLike, end: ArrayLike, color: str, **kwargs: Any) -> Line2D:
        """Draw a vector as an arrow. A short arrow has a smaller head; a zero vector has none.

        Parameters
        ----------
        start, end : array_like of shape (3,)
            The tail and the tip of the arrow.
        color : str
            The line colour.
        **kwargs
            Properties of `matplotlib.lines.Line2D`, such as `lw`, `linestyle` or `alpha`.

        Returns
        -------
        matplotlib.lines.Line2D
            One line that holds the shaft (its first two points) and the head.

        Examples
        --------
        >>> import mlr_teach as mlr
        >>> figure, (ax,) = mlr.plots.panels()
        >>> scene = mlr.plots.Scene(ax, [(-1, 1)] * 3)
        >>> arrow = scene.draw_arrow([0, 0, 0], [1, 0, 0], "black")
        >>> arrow.get_xydata()[:2].round(2).tolist()
        [[0.0, 0.0], [0.87, -0.17]]
        """
        tail, tip = self.project(start), self.project(end)
        length = float(np.linalg.norm(tail - tip))
        head_offset = (tail - tip) * ARROWHEAD_LENGTH / max(length, 3 * ARROWHEAD_LENGTH)
        head_base, normal = tip + head_offset, 0.4 * np.array([-head_offset[1], head_offset[0]])
        x, y = np.array([tail, tip, head_base + normal, tip, head_base - normal]).T
        return marks.curve(self.ax, x, y, color, **({"solid_capstyle": "round"} | kwargs))

    def draw_right_angle(self, corner: ArrayLike, a: ArrayLike, b: ArrayLike, size: float) -> None:
        """Draw the square symbol of a right angle between two vectors.

        Parameters
        ----------
        corner : array_like of shape (3,)
            The vertex of the angle.
        a, b : array_like of shape (3,)
            Orthogonal vectors from `corner`. Nothing is drawn unless both are longer than `size`.
        size : float
            The side length of the square, in data units.

        Examples
        --------
        >>> import mlr_teach as mlr
        >>> figure, (ax,) = mlr.plots.panels()
        >>> scene = mlr.plots.Scene(ax, [(-1, 1)] * 3)
        >>> scene.draw_right_angle([0, 0, 0], [1, 0, 0], [0, 0, 1], size=0.2)
        >>> mlr.plots.show(figure, alt="A right angle at the origin.")
        Figure: A right angle at the origin.
        """
        vectors = np.array([a, b], dtype=float)
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        if lengths.min() > size:
            u, v = size * vectors / lengths
            self.draw_curve(np.asarray(corner) + np.array([u, u + v, v]), DATA, lw=0.9)

    def draw_label(
        self, point: ArrayLike, text: str, color: str = DATA, offset_origin: ArrayLike | None = None
    ) -> None:
        """Annotate a point with text.

        Parameters
        ----------
        point : array_like of shape (3,)
            The point to annotate.
        text : str
            The text of the label.
        color : str, default mlr.plots.theme.DATA
            The text colour.
        offset_origin : array_like of shape (3,), optional
            The label goes on the side of `point` opposite this point. By default it goes above.

        Examples
        --------
        >>> import mlr_teach as mlr
        >>> figure, (ax,) = mlr.plots.panels()
        >>> scene = mlr.plots.Scene(ax, [(-1, 1)] * 3)
        >>> scene.draw_label([1, 0, 0], "y", offset_origin=[0, 0, 0])
        >>> ax.texts[0].get_text(), ax.texts[0].get_horizontalalignment()
        ('y', 'left')
        """
        anchor = self.project(point)
        displacement = (
            np.zeros(2) if offset_origin is None else anchor - self.project(offset_origin)
        )
        length = np.linalg.norm(displacement)
        direction = displacement / length if length > 1e-9 else np.array([0.0, 1.0])
        dx, dy = 5 * np.where(abs(direction) > 0.35, direction, 0)
        label(self.ax, anchor[0], anchor[1], text, color, (dx, dy), annotation_clip=False)

    def draw_axes(self, names: Sequence[str]) -> None:
        """Draw the bottom face of the cube and its leftmost vertical edge, with axis labels.

        Parameters
        ----------
        names : sequence of str
            The three axis labels. The first two go on the edges nearest the camera.

        Examples
        --------
        >>> import mlr_teach as mlr
        >>> figure, (ax,) = mlr.plots.panels()
        >>> scene = mlr.plots.Scene(ax, [(-1, 1)] * 3)
        >>> scene.draw_axes(["diameter", "height", "volume"])
        >>> [annotation.get_text() for annotation in ax.texts]
        ['diameter', 'height', 'volume']
        """
        low, high = self.limits.T
        base_vertices = low + (high - low) * np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
        self.draw_region(base_vertices, GRID, alpha=0.55, zorder=0)
        midpoints = (base_vertices + np.roll(base_vertices, -1, axis=0)) / 2
        for axis in (0, 1):
            nearest_midpoint = min(midpoints[axis::2], key=lambda point: self.project(point)[1])
            self.draw_label(nearest_midpoint, names[axis], offset_origin=base_vertices.mean(axis=0))
        bottom_vertex = base_vertices[np.argmin(self.project(base_vertices)[0])]
        top_vertex = np.r_[bottom_vertex[:2], high[2]]
        self.draw_curve([bottom_vertex, top_vertex], MUTED, lw=1)
        self.draw_label(top_vertex, names[2])
