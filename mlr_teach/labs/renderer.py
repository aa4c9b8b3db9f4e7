"""Rendering by blitting: static artists are drawn once, and dynamic artists on every frame."""

from collections.abc import Iterator
from io import BytesIO
from typing import Any

from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from mlr_teach.plots.label_layout import resolve_overlaps
from mlr_teach.plots.labels import Box, Label
from mlr_teach.plots.picture import get_canvas_image
from mlr_teach.plots.theme import FIT, GROUPS


class Renderer:
    """Renders frames of `figure`. Its initial artists are static; later ones last one frame."""

    def __init__(self, figure: Figure) -> None:
        self._figure = figure
        self._canvas = FigureCanvasAgg(figure)
        self._static_artists = set(self._iter_artists())
        self._background: Any = None
        self._background_key: list[tuple[object, ...]] | None = None
        self._static_label_boxes: list[Box] = []

    def clear(self) -> None:
        """Remove the dynamic artists and reset the colour cycles."""
        for artist in self._get_dynamic_artists():
            artist.remove()
        for ax in self._figure.axes:
            ax.containers.clear()
            ax.set_prop_cycle(color=[FIT, *GROUPS])

    def render_frame(self) -> bytes:
        """Return the current frame as a JPEG, which is much faster to encode and send than PNG."""
        dynamic_artists = self._get_dynamic_artists()
        have_axes_changed = self._compute_background_key() != self._background_key
        if have_axes_changed or any(artist.stale for artist in self._static_artists):
            self._render_background(dynamic_artists)
        else:
            self._canvas.restore_region(self._background)
        resolve_overlaps(dynamic_artists, self._static_label_boxes)
        for artist in sorted(dynamic_artists, key=Artist.get_zorder):
            self._figure.draw_artist(artist)
        jpeg = BytesIO()
        self.get_image().save(jpeg, "JPEG", quality=82, subsampling="4:2:0")
        return jpeg.getvalue()

    def get_image(self) -> Image.Image:
        """Return the last rendered frame."""
        return get_canvas_image(self._canvas)

    def _render_background(self, dynamic_artists: list[Artist]) -> None:
        visible_artists = [artist for artist in dynamic_artists if artist.get_visible()]
        for ax in self._figure.axes:
            # Limits that the lab did not set are autoscaled on the first frame and then fixed.
            ax.autoscale_view()
            ax.set_autoscale_on(False)
        for artist in visible_artists:
            artist.set_visible(False)
        self._canvas.draw()
        for artist in visible_artists:
            artist.set_visible(True)
        for artist in self._static_artists:
            artist.stale = False
        self._background = self._canvas.copy_from_bbox(self._figure.bbox)
        self._background_key = self._compute_background_key()
        labels = (artist for artist in self._static_artists if isinstance(artist, Label))
        self._static_label_boxes = [box for label in labels if (box := label.get_bbox())]

    def _compute_background_key(self) -> list[tuple[object, ...]]:
        """Return the properties of each axis on which the cached background depends."""
        return [
            (ax.get_visible(), ax.axison, ax.viewLim.bounds, axis.get_label_text())
            + (axis.get_major_locator(), axis.get_major_formatter())
            + tuple(ax.get_title(location) for location in ("left", "center", "right"))
            for ax in self._figure.axes
            for axis in (ax.xaxis, ax.yaxis)
        ]

    def _iter_artists(self) -> Iterator[Artist]:
        yield from (*self._figure.texts, *self._figure.legends)
        for ax in self._figure.axes:
            yield from (*ax.images, *ax.collections, *ax.patches, *ax.lines, *ax.texts, *ax.artists)
            if legend := ax.get_legend():
                yield legend

    def _get_dynamic_artists(self) -> list[Artist]:
        return [artist for artist in self._iter_artists() if artist not in self._static_artists]
