"""Take screenshots of a notebook in JupyterLab, and list its rendering problems.

    python tools/preview.py notebooks/03_hat_matrix.ipynb screenshots [--slides]

The exit status is 1 if there are problems. The notebook itself is not changed.
"""

import argparse
import io
import signal
import sys
from pathlib import Path

from PIL import Image, ImageDraw

sys.path.insert(0, str(Path(__file__).parents[1]))

from tools.browser import JupyterTab, launch_chromium, open_tab
from tools.server import start_jupyterlab
from tools.slides import SCREEN_SIZE, iter_slides

PAGE_SIZE = (1040, 1800)
NARROW_PAGE_SIZE = (520, 1800)
PAGE_OVERLAP = 60
THUMBNAIL_SIZE = (640, 360)
SHEET_COLUMNS, SHEET_ROWS, GUTTER = 2, 3, 6

# Extensions that slow down startup and do not affect how a notebook renders.
DISABLED_SERVER_EXTENSIONS = (
    "jupyter_lsp",
    "jupyter_server_terminals",
    "jupyterlab_jupytext",
    "notebook",
)
DISABLED_LAB_EXTENSIONS = (
    "@jupyter-notebook/lab-extension",
    "@jupyterlab/apputils-extension:splash",
    "@jupyterlab/cell-toolbar-extension",
    "@jupyterlab/debugger-extension",
    "@jupyterlab/extensionmanager-extension",
    "jupyterlab-jupytext",
)
MINIMAL_CONFIG = {
    "jupyter_server_config.json": {
        "ServerApp": {"jpserver_extensions": dict.fromkeys(DISABLED_SERVER_EXTENSIONS, False)}
    },
    "labconfig/page_config.json": {
        "disabledExtensions": dict.fromkeys(DISABLED_LAB_EXTENSIONS, True)
    },
}


def capture_page_screenshots(tab: JupyterTab, path_prefix: Path) -> list[str]:
    """Write one PNG per page, with every <details> open. Return the rendering problems."""
    tab.page.evaluate("panel.node.querySelectorAll('details').forEach(d => d.open = true)")
    tab.page.add_style_tag(content=".jp-WindowedPanel-outer::after { display: none !important }")
    tab.wait_until_rendered()
    scroller = tab.page.locator(".jp-Notebook .jp-WindowedPanel-outer")
    viewport_height, total_height = scroller.evaluate(
        "node => [node.clientHeight, node.scrollHeight]"
    )
    for number, top in enumerate(
        range(0, total_height - PAGE_OVERLAP, viewport_height - PAGE_OVERLAP), 1
    ):
        scroller.evaluate("(node, top) => { node.scrollTop = top }", top)
        tab.wait_for_frame()
        path = f"{path_prefix}-{number:02}.png"
        tab.page.screenshot(path=path, clip=scroller.bounding_box())
        print(path)
    return tab.find_problems()


def capture_slide_screenshots(tab: JupyterTab, path_prefix: Path) -> list[str]:
    """Write the slides as sheets of thumbnails. Return the rendering problems."""
    problems, thumbnails = [], []
    for slide in iter_slides(tab):
        problems += slide.problems
        screenshot = Image.open(io.BytesIO(tab.page.screenshot(animations="disabled")))
        thumbnail = screenshot.resize(THUMBNAIL_SIZE, Image.Resampling.LANCZOS)
        label = f"slide {slide.number}, cell {slide.cell_indices[0]}, {slide.height} px"
        ImageDraw.Draw(thumbnail).text((4, 2), label, fill="red", font_size=13)
        thumbnails.append(thumbnail)
    width, height = THUMBNAIL_SIZE[0] + GUTTER, THUMBNAIL_SIZE[1] + GUTTER
    thumbnails_per_sheet = SHEET_COLUMNS * SHEET_ROWS
    for number, start in enumerate(range(0, len(thumbnails), thumbnails_per_sheet), 1):
        batch = thumbnails[start : start + thumbnails_per_sheet]
        row_count = -(-len(batch) // SHEET_COLUMNS)
        sheet = Image.new("RGB", (SHEET_COLUMNS * width, row_count * height), "gray")
        for index, thumbnail in enumerate(batch):
            row, column = divmod(index, SHEET_COLUMNS)
            sheet.paste(thumbnail, (column * width, row * height))
        sheet.save(path := f"{path_prefix}-{number:02}.png")
        print(path)
    print(f"{len(thumbnails)} slides")
    return problems


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("notebook", type=Path)
    parser.add_argument("output_directory", type=Path, help="where to write the screenshots")
    parser.add_argument("--run", action="store_true", help="run all cells, so that labs are live")
    parser.add_argument(
        "--slides", action="store_true", help="run all cells and step through the deck"
    )
    parser.add_argument("--dark", action="store_true", help="use the dark theme")
    parser.add_argument("--narrow", action="store_true", help="use a narrow window for the pages")
    arguments = parser.parse_args()
    # SystemExit runs the context managers that stop the server and the browser.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("Stopped."))

    if not arguments.notebook.is_file():
        parser.error(f"there is no file {arguments.notebook}")
    flags = [flag for flag in ("run", "dark", "narrow") if getattr(arguments, flag)]
    name = "-".join([arguments.notebook.stem, *flags, "slides" if arguments.slides else "page"])
    arguments.output_directory.mkdir(parents=True, exist_ok=True)
    for stale_path in arguments.output_directory.glob(f"{name}-[0-9][0-9].png"):
        stale_path.unlink()
    viewport_size = (
        SCREEN_SIZE if arguments.slides else NARROW_PAGE_SIZE if arguments.narrow else PAGE_SIZE
    )

    with (
        start_jupyterlab([arguments.notebook], config=MINIMAL_CONFIG) as server,
        launch_chromium() as browser,
        open_tab(browser, server, viewport_size=viewport_size, dark=arguments.dark) as tab,
    ):
        tab.open_notebook(arguments.notebook.name, start_kernel=arguments.run or arguments.slides)
        if arguments.slides and tab.start_lecture():
            problems = capture_slide_screenshots(tab, arguments.output_directory / name)
        elif arguments.slides:
            problems = ["No deck: a lesson imports mlr_teach, marks slides and runs to its end."]
            problems += tab.find_problems()
        else:
            if arguments.run:
                tab.run_all_cells()
            problems = capture_page_screenshots(tab, arguments.output_directory / name)
        problems += [f"external request: {url}" for url in tab.external_requests]
    print("\n".join(problems) or "No problems found.")
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main())
