"""An nbconvert preprocessor that exports each lab as its snapshot, with alternative text."""

from html import escape
from typing import Any

from nbconvert.exporters.html import HTMLExporter
from nbconvert.preprocessors.base import Preprocessor
from nbformat import NotebookNode

from mlr_teach.jupyter.save_hook import (
    WIDGET_VIEW_MIME_TYPE,
    iter_display_outputs,
    remove_lab_widget_views,
)


class LabPreprocessor(Preprocessor):
    """Runs after `--execute`, which would otherwise export controls that have no kernel."""

    def preprocess(
        self, nb: NotebookNode, resources: dict[str, Any]
    ) -> tuple[NotebookNode, dict[str, Any]]:
        outputs = list(iter_display_outputs(nb))
        had_lab_widgets = remove_lab_widget_views(nb) > 0
        has_other_widgets = any(WIDGET_VIEW_MIME_TYPE in output["data"] for output in outputs)
        if had_lab_widgets and not has_other_widgets:
            nb.metadata.pop("widgets", None)
        # The sanitizer removes <img> from HTML outputs, so there the PNG output is left as it is.
        if isinstance(self.parent, HTMLExporter) and not self.parent.sanitize_html:
            for output in outputs:
                _add_html_image(output)
        return nb, resources


def _add_html_image(output: dict[str, Any]) -> None:
    """Add an <img> with alternative text, since nbconvert ignores `alt` in a PNG's metadata."""
    bundle, image_metadata = output["data"], output["metadata"].get("image/png", {})
    if "image/png" in bundle and {"alt", "width"} <= image_metadata.keys():
        values = bundle["image/png"], image_metadata["alt"], image_metadata["width"]
        base64_data, alt, width = (escape(str(value)) for value in values)
        image = f'<img src="data:image/png;base64,{base64_data}" alt="{alt}" width="{width}">'
        bundle.setdefault("text/html", image)
