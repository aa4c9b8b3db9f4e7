"""A Jupyter server extension that saves each lab as a static snapshot.

A lab's output holds a widget view and a PNG snapshot. The widget does not outlive its kernel, and a
trusted notebook would reopen with "model not found" in its place, so the view is removed from the
saved file. The open notebook keeps it.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jupyter_server.serverapp import ServerApp

WIDGET_VIEW_MIME_TYPE = "application/vnd.jupyter.widget-view+json"


def iter_display_outputs(notebook: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield every output in `notebook` that has a MIME bundle."""
    for cell in notebook.get("cells", []):
        yield from (output for output in cell.get("outputs", []) if "data" in output)


def is_lab_output(output: dict[str, Any]) -> bool:
    """Return True if `output` has the metadata that `Lab` attaches to its display."""
    return bool(output.get("metadata", {}).get("mlr_teach", {}).get("lab"))


def remove_lab_widget_views(notebook: dict[str, Any]) -> int:
    """Remove the widget view from each lab output, and return the number removed."""
    removed_count = 0
    for output in filter(is_lab_output, iter_display_outputs(notebook)):
        removed_count += output["data"].pop(WIDGET_VIEW_MIME_TYPE, None) is not None
    return removed_count


def _run_pre_save_hook(model: dict[str, Any], **_: object) -> None:
    if model.get("type") == "notebook" and "content" in model:
        remove_lab_widget_views(model["content"])


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: ServerApp) -> None:
    # JupyterLab's File menu exports with the server's configuration, not with nbconvert's.
    server.config.Exporter.setdefault("preprocessors", ["mlr_teach.jupyter.export.LabPreprocessor"])


async def _start_jupyter_server_extension(server: ServerApp) -> None:
    # Registered at start, since an extension such as Jupytext replaces the manager while loading.
    server.contents_manager.register_pre_save_hook(_run_pre_save_hook)
