"""A lab redrawn by `interact` with inline matplotlib. Runs in the kernel.

The peer has the lab's own figure, controls and drawing code, at the same size and density. It
reuses its Figure between calls, whereas most `interact` code builds a new one.
"""

from collections.abc import Callable
from functools import cache

from IPython import get_ipython
from IPython.core.pylabtools import retina_figure
from IPython.display import display
from ipywidgets import Widget, interactive
from matplotlib_inline.config import InlineBackend

from mlr_teach.labs import Lab


def build_interact_widget(lab_factory: Callable[[], Lab], tuned: bool) -> Widget:
    """Build the lab's `interact` equivalent. With `tuned`, skip the render that crops it."""
    lab = lab_factory()
    lab.refresh = lambda: None
    get_ipython().run_line_magic("matplotlib", "inline")
    savefig_kwargs = (
        {"bbox_inches": None} if tuned else InlineBackend.instance().print_figure_kwargs
    )

    def redraw_figure(**_: object) -> None:
        lab._renderer.clear()
        caption = lab.draw(**lab.get_values())
        png, size = retina_figure(lab.figure, base64=True, dpi=lab.figure.dpi, **savefig_kwargs)
        display({"image/png": png}, metadata={"image/png": size}, raw=True)
        print(caption)

    return interactive(redraw_figure, **lab.controls).add_class(
        "mlr-tuned" if tuned else "mlr-peer"
    )


def build_replay_lab(lab_factory: Callable[[], Lab]) -> Lab:
    """Build a lab that replays cached frames, to measure Jupyter and the browser alone."""
    lab = lab_factory()
    refresh = lab.refresh

    @cache
    def get_cached_frame(*_: object) -> bytes:
        refresh()
        return lab.image.value

    lab.refresh = lambda: setattr(lab.image, "value", get_cached_frame(*lab.get_values().values()))
    return lab
