"""A rendered figure as a notebook output: a compact high-DPI PNG with alt text."""

from base64 import b64encode
from dataclasses import dataclass
from io import BytesIO

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from mlr_teach.plots.theme import PIXEL_RATIO

# The data and the metadata of a Jupyter output.
type MimeBundle = tuple[dict[str, object], dict[str, object]]


@dataclass(frozen=True, repr=False)
class Picture:
    """A rendered figure, which a notebook displays as a PNG image with alt text.

    Attributes
    ----------
    pixels : PIL.Image.Image
        The RGB image, at twice its displayed size. `pixels.save(path)` writes it to a file.
    alt : str
        The alt text: a description for a reader who cannot see the image.

    Examples
    --------
    >>> import mlr_teach as mlr
    >>> model = mlr.fit("volume ~ diameter + height", mlr.datasets.load("trees"))
    >>> picture = mlr.plots.qq(model)
    >>> picture.pixels.size
    (1520, 660)
    >>> picture.pixels.save("qq.png")
    """

    pixels: Image.Image
    alt: str

    def __repr__(self) -> str:
        return f"Figure: {self.alt}"

    def _repr_mimebundle_(self, **_: object) -> MimeBundle:
        png = BytesIO()
        # Figures have few colours, and a palette reduces the file to a third of its size.
        self.pixels.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(png, "PNG")
        return (
            {"image/png": b64encode(png.getvalue()).decode(), "text/plain": repr(self)},
            {"image/png": {"width": self.pixels.width // PIXEL_RATIO, "alt": self.alt}},
        )


def get_canvas_image(canvas: FigureCanvasAgg) -> Image.Image:
    """Return an image that shares the buffer of `canvas`, without copying it."""
    buffer = canvas.buffer_rgba()
    height, width, _ = buffer.shape
    return Image.frombuffer("RGBX", (width, height), buffer, "raw", "RGBX", 0, 1)


def show(figure: Figure, alt: str) -> Picture:
    """Render a figure as a static image with alt text.

    Parameters
    ----------
    figure : matplotlib.figure.Figure
        A figure created by `panels`. Axis limits that were not set are autoscaled.
    alt : str
        A description of the figure for a reader who cannot see it.

    Returns
    -------
    Picture
        The image. A notebook displays it if it is the last expression of a cell.

    Examples
    --------
    >>> import mlr_teach as mlr
    >>> figure, (ax,) = mlr.plots.panels()
    >>> points = mlr.plots.dots(ax, [1, 2, 3], [2, 4, 5])
    >>> mlr.plots.show(figure, alt="Three points with a positive trend.")
    Figure: Three points with a positive trend.
    """
    for ax in figure.axes:
        ax.autoscale_view()  # For speed, the functions in `marks` do not autoscale.
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return Picture(get_canvas_image(canvas).convert("RGB"), alt)
