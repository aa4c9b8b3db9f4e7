"""Text labels with a white halo, rasterized by Pillow and cached.

Matplotlib repeats text layout in Python on every draw, which takes half of a lab's frame time.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_hex
from matplotlib.font_manager import findfont
from matplotlib.text import Annotation
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

POINTS_PER_INCH = 72
# Pillow's text anchor code for each matplotlib alignment.
HORIZONTAL_ANCHORS = {"left": "l", "center": "m", "right": "r"}
VERTICAL_ANCHORS = {"top": "a", "center": "m", "bottom": "d"}
HALO_WIDTH = 0.11  # As a fraction of the font size.


class Box(NamedTuple):
    """A bounding box in display pixels."""

    left: float
    bottom: float
    right: float
    top: float


class Label(Annotation):
    """An annotation, offset in points, that Pillow rasterizes if it is plain horizontal text."""

    def draw(self, renderer: RendererBase) -> None:
        if not (isinstance(renderer, RendererAgg) and self._is_plain_text()):
            super().draw(renderer)
        elif raster := self._rasterize_label():
            bitmap, x, y = raster
            renderer.draw_image(renderer.new_gc(), x, y, bitmap)

    def get_bbox(self) -> Box | None:
        """Return the bounding box, or None if the label is hidden or drawn by matplotlib."""
        if self._is_plain_text() and (raster := self._rasterize_label()):
            bitmap, x, y = raster
            return Box(x, y, x + bitmap.shape[1], y + bitmap.shape[0])
        return None

    def translate(self, dx: float, dy: float) -> None:
        """Move the label by (`dx`, `dy`) pixels."""
        scale = self._get_pixels_per_point()
        self.xyann = self.xyann[0] + dx / scale, self.xyann[1] + dy / scale

    def _get_pixels_per_point(self) -> float:
        return self.figure.dpi / POINTS_PER_INCH

    def _rasterize_label(self) -> tuple[NDArray[np.uint8], int, int] | None:
        """Return the RGBA bitmap and its lower left corner, or None if the label is hidden."""
        assert self.axes
        anchor = self.axes.transData.transform(self.xy)
        is_outside = not self.axes.bbox.padded(1).contains(*anchor)
        is_clipped = is_outside and self.get_annotation_clip() is not False
        if is_clipped or not self.get_visible() or not np.isfinite(anchor).all():
            return None
        scale = self._get_pixels_per_point()
        bitmap, corner_offset = _rasterize_text(
            self.get_text(),
            findfont(self.get_fontproperties()),
            scale * float(self.get_fontsize()),
            to_hex(self.get_color()),
            self.get_horizontalalignment(),
            self.get_verticalalignment(),
        )
        x, y = anchor + scale * np.array(self.xyann) + corner_offset
        return bitmap, round(x), round(y)

    def _is_plain_text(self) -> bool:
        text = self.get_text()
        is_decorated = self.get_rotation() or self.get_bbox_patch() or self.arrow_patch
        is_supported = self.xycoords == "data" and self.get_verticalalignment() in VERTICAL_ANCHORS
        return bool(text.strip()) and "$" not in text and is_supported and not is_decorated


_load_font = lru_cache(maxsize=32)(ImageFont.truetype)


@lru_cache(maxsize=512)
def _rasterize_text(
    text: str, font_path: str, font_size: float, color: str, ha: str, va: str
) -> tuple[NDArray[np.uint8], tuple[int, int]]:
    """Return an RGBA bitmap, bottom row first, and its lower left corner relative to the anchor."""
    font, halo = _load_font(font_path, font_size), round(HALO_WIDTH * font_size)
    anchor = HORIZONTAL_ANCHORS[ha] + VERTICAL_ANCHORS[va]
    bbox = ImageDraw.Draw(Image.new("L", (1, 1))).textbbox((0, 0), text, font, anchor, align=ha)
    left, top, right, bottom = (round(edge) for edge in np.add(bbox, [-halo, -halo, halo, halo]))
    mask = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(mask).text((-left, -top), text, 255, font, anchor, align=ha)
    foreground, background = (Image.new("RGB", mask.size, fill) for fill in (color, "white"))
    rgb = np.asarray(Image.composite(foreground, background, mask))
    return np.dstack([rgb, _dilate_mask(np.asarray(mask), halo)])[::-1].copy(), (left, -bottom)


def _dilate_mask(mask: NDArray[np.uint8], radius: int) -> NDArray[np.uint8]:
    """Return the morphological dilation of `mask` by `radius` pixels along both axes."""
    for _ in range(radius):
        for axis in (0, 1):
            mask = np.maximum(mask, np.maximum(np.roll(mask, 1, axis), np.roll(mask, -1, axis)))
    return mask
