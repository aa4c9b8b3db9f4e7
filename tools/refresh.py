"""Run notebooks in a new kernel and save them in the form in which they are committed.

    python tools/refresh.py notebooks/03_hat_matrix.ipynb

A notebook with a cell that raises an error or writes to stderr is left as it was.
"""

import argparse
import re
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from mlr_teach.jupyter.save_hook import WIDGET_VIEW_MIME_TYPE

KERNELSPEC = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
LANGUAGE_INFO = {"name": "python", "pygments_lexer": "ipython3"}
VOLATILE_CELL_METADATA = ("execution", "lines_to_next_cell", "lines_to_end_of_cell_marker")
CELL_TIMEOUT_SECONDS = 600


class RefreshError(Exception):
    """The notebook raised an error or wrote to stderr."""


def remove_volatile_metadata(notebook: NotebookNode) -> None:
    """Remove whatever depends on the machine or on the kernel that ran the notebook."""
    for key in ("widgets", "jupytext"):
        notebook.metadata.pop(key, None)
    notebook.metadata.update(kernelspec=KERNELSPEC, language_info=LANGUAGE_INFO)
    for cell in notebook.cells:
        for key in VOLATILE_CELL_METADATA:
            cell.metadata.pop(key, None)
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET_VIEW_MIME_TYPE, None)


def refresh_notebook(path: Path) -> None:
    """Execute the notebook in its own directory and overwrite it, or raise RefreshError."""
    notebook = nbformat.read(path, as_version=4)
    client = NotebookClient(
        notebook,
        kernel_name=KERNELSPEC["name"],
        timeout=CELL_TIMEOUT_SECONDS,
        startup_timeout=CELL_TIMEOUT_SECONDS,
        force_raise_errors=True,
        coalesce_streams=True,
        extra_arguments=["--log-level=ERROR"],
        resources={"metadata": {"path": path.parent}},
    )
    try:
        client.execute()
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        raise RefreshError(re.sub(r"\x1b\[[\d;]*m", "", str(error))) from error
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if output.output_type == "error" or output.get("name") == "stderr":
                message = output.get("text") or f"{output.ename}: {output.evalue}"
                raise RefreshError(f"this cell\n\n{cell.source}\n\nreported:\n\n{message}")
    remove_volatile_metadata(notebook)
    nbformat.write(notebook, path)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("notebooks", nargs="+", type=Path)
    has_failure = False
    for path in parser.parse_args().notebooks:
        try:
            refresh_notebook(path)
        except (RefreshError, OSError, nbformat.reader.NotJSONError) as error:
            print(f"{path} is unchanged: {error}", file=sys.stderr)
            has_failure = True
        else:
            print(f"{path}: {path.stat().st_size / 1000:.0f} kB")
    return int(has_failure)


if __name__ == "__main__":
    sys.exit(main())
