"""Drive JupyterLab in Chromium, for previews, browser tests and benchmarks."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import Browser, Locator, Page, sync_playwright

from tools.server import HOST, TIMEOUT_SECONDS, Server

CHROMIUM_EXECUTABLES = ("chromium", "chromium-browser", "google-chrome")

ALL_CELLS_RENDERED_JS = """() => panel.content.widgets.every(cell => {
    if (cell.isPlaceholder()) return false;
    const {type, sharedModel, outputs, trusted} = cell.model;
    if (type === 'markdown') {
        return cell.node.querySelector('.jp-RenderedMarkdown > *') || !sharedModel.source.trim();
    }
    const labOutputs = (outputs?.toJSON() ?? []).filter(({data, metadata}) =>
        data?.['application/vnd.jupyter.widget-view+json'] && metadata?.mlr_teach?.lab);
    const views = cell.node.querySelectorAll('.mlr-lab-caption, .jupyter-widgets-error-widget');
    // A box holds an empty placeholder for each child view that is not rendered yet.
    const pending = ':is(.mlr-lab, .mlr-lab .widget-box) > .lm-Widget:not(img):empty';
    return (!trusted || views.length >= labOutputs.length) && !cell.node.querySelector(pending)
        && [...cell.node.querySelectorAll('img')].every(image => image.complete);
})"""


def find_chromium() -> str | None:
    return next(filter(None, map(shutil.which, CHROMIUM_EXECUTABLES)), None)


@contextmanager
def launch_chromium() -> Iterator[Browser]:
    """Launch a headless Chromium that resolves no host but the loopback address."""
    path = find_chromium()
    if path is None:
        raise SystemExit("Chromium was not found on PATH.")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(
            executable_path=path,
            timeout=1000 * TIMEOUT_SECONDS,
            args=["--disable-gpu", f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {HOST}"],
        ) as browser,
    ):
        yield browser


@dataclass
class JupyterTab:
    """A browser tab with JupyterLab in it. In its scripts, `panel` is the open notebook."""

    page: Page
    external_requests: list[str]

    def execute_command(self, name: str) -> None:
        self.page.evaluate("async name => { await jupyterapp.commands.execute(name) }", name)

    def open_notebook(self, name: str, *, start_kernel: bool = True) -> None:
        self.page.evaluate(
            """async ([path, kernel]) => {
                const kernelPreference = kernel ? {} : {shouldStart: false, canStart: false};
                window.panel = await jupyterapp.commands.execute(
                    'docmanager:open', {path, factory: 'Notebook', kernelPreference});
                await panel.context.ready;
                await panel.revealed;
            }""",
            [name, start_kernel],
        )
        if start_kernel:
            self.wait_until("panel.sessionContext.session?.kernel?.status === 'idle'")
        self.wait_until_rendered()

    def close_notebook(self) -> None:
        """Stop the kernel and close the notebook without saving."""
        self.page.evaluate("async () => { await panel.sessionContext.shutdown(); panel.dispose() }")

    def run_all_cells(self) -> None:
        self.execute_command("notebook:run-all-cells")
        self.wait_until_rendered()

    def start_lecture(self) -> bool:
        """Run every cell and show the first slide. Return False if no deck is shown."""
        if self.page.evaluate("panel.hasClass('mlr-lesson')"):
            self.execute_command("mlr-teach:lecture")
            self.wait_until_rendered()
        return self.page.evaluate("panel.hasClass('jp-Deck')")

    def advance_slide(self) -> bool:
        """Press Space in the deck. Return False if it was already at its last cell."""
        active_index_js = "panel.content.activeCellIndex"
        previous_index = self.page.evaluate(active_index_js)
        self.page.keyboard.press("Space")
        self.wait_for_frame()
        return self.page.evaluate(active_index_js) != previous_index

    def wait_until(self, condition: str, argument: object = None) -> None:
        self.page.wait_for_function(condition, arg=argument, polling=50)

    def wait_for_frame(self) -> None:
        self.page.evaluate(
            "new Promise(resolve => requestAnimationFrame(() => requestAnimationFrame(resolve)))"
        )

    def wait_until_rendered(self) -> None:
        """Wait for every cell's text, widgets, images and mathematics."""
        self.wait_until(ALL_CELLS_RENDERED_JS)
        # MathJax runs jobs in order, so an empty job completes after all earlier ones.
        self.page.evaluate(
            "panel.content.rendermime.latexTypesetter.typeset(document.createElement('div'))"
        )
        self.wait_for_frame()
        self.page.evaluate("async () => { await document.fonts.ready }")

    @property
    def labs(self) -> Locator:
        return self.page.locator(".mlr-lab")

    def find_problems(self, cell_indices: list[int] | None = None) -> list[str]:
        """Return the rendering problems in `cell_indices`, or in every cell if it is None."""
        script = Path(__file__).with_name("problems.js").read_text()
        return self.page.evaluate(script, cell_indices)


@contextmanager
def open_tab(
    browser: Browser,
    server: Server,
    *,
    viewport_size: tuple[int, int] = (1280, 720),
    device_scale_factor: int = 1,
    dark: bool = False,
    use_default_url: bool = False,
) -> Iterator[JupyterTab]:
    """Open JupyterLab in an empty workspace, or at the server's default URL."""
    external_requests: list[str] = []

    def record_request(url: str) -> None:
        if urlsplit(url).hostname not in (HOST, None):
            external_requests.append(url)

    with browser.new_context(
        viewport={"width": viewport_size[0], "height": viewport_size[1]},
        device_scale_factor=device_scale_factor,
        color_scheme="dark" if dark else "light",
    ) as context:
        context.set_default_timeout(1000 * TIMEOUT_SECONDS)
        context.on("request", lambda request: record_request(request.url))
        page = context.new_page()
        page.on("websocket", lambda socket: record_request(socket.url))
        path = "" if use_default_url else f"lab/workspaces/{os.urandom(4).hex()}"
        page.goto(f"{server.url}{path}?token={server.token}")
        tab = JupyterTab(page, external_requests)
        tab.wait_until("window.jupyterapp !== undefined")
        page.evaluate("async () => { await jupyterapp.restored; jupyterapp.shell.collapseLeft() }")
        tab.wait_until("dark => document.body.dataset.jpThemeLight === String(!dark)", dark)
        yield tab
