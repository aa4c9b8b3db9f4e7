"""The static image of a lab, which is displayed when no kernel is running."""

from textwrap import fill

from matplotlib.figure import Figure
from PIL import Image

from mlr_teach.plots import Picture, show
from mlr_teach.plots.theme import BACKGROUND, DATA, DPI, MUTED

CHARACTERS_PER_INCH = 13.5
LINE_HEIGHT = 0.19  # In inches.


def render_snapshot(frame: Image.Image, title: str, caption: str, alt: str) -> Picture:
    """Stack `title`, `frame`, `caption` and a note on how to get the controls into one image."""
    width = frame.width / DPI
    blocks = [
        _render_text(f"Lab: {title}", width, color=DATA, fontweight="bold"),
        frame,
        _render_text(caption, width, color=DATA),
        _render_text("This is a still. Run the cell to get the controls.", width, color=MUTED),
    ]
    image = Image.new("RGB", (frame.width, sum(block.height for block in blocks)), BACKGROUND)
    y_offset = 0
    for block in blocks:
        image.paste(block.convert("RGB"), (0, y_offset))
        y_offset += block.height
    return Picture(image, f"{alt} {caption}")


def _render_text(text: str, width: float, color: str, fontweight: str = "normal") -> Image.Image:
    """Render `text` wrapped to `width` inches."""
    wrapped = fill(text, int(width * CHARACTERS_PER_INCH))
    height = 0.05 + LINE_HEIGHT * (wrapped.count("\n") + 1)
    figure = Figure((width, height), dpi=DPI, facecolor=BACKGROUND)
    figure.text(
        0.01, 0.5, wrapped, va="center", size=9.5, color=color, weight=fontweight, parse_math=False
    )
    return show(figure, text).pixels
