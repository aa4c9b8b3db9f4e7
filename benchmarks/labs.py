"""Time every lab from key press to new image, beside the same figure redrawn by `interact`.

    python benchmarks/labs.py [NAME ...]

The lab and two peers run in one notebook, in JupyterLab and Chromium at double density, and each
receives the same key press in turn. One peer has inline matplotlib's defaults, and one is tuned.
Frame sizes are as sent: a binary JPEG for the lab, a base64 PNG for `interact`.
"""

import argparse
import signal
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import nbformat
import numpy as np
from playwright.sync_api import Locator

sys.path.insert(0, str(Path(__file__).parents[1]))

from timing import format_environment, format_table_row

import mlr_teach as mlr
from tools.browser import JupyterTab, launch_chromium, open_tab
from tools.server import start_jupyterlab

BENCHMARK_DIRECTORY = Path(__file__).parent
STOPWATCH_JS = (BENCHMARK_DIRECTORY / "stopwatch.js").read_text()
WIDGET_SELECTORS = (".mlr-lab", ".mlr-peer", ".mlr-tuned")
SCREEN_SIZE = (1280, 800)
SETTLE_DELAY_MS = 60  # For the previous frame and the scroll to finish painting.
CAMERA_CONTROLS = ("turn", "tilt")
WARMUP_COUNT = 2
UPLOAD_COUNT, UPLOAD_ROW_COUNT = 5, 1000
CELL_TEMPLATE = """import ipywidgets, interact_peer, mlr_teach as mlr
ipywidgets.Widget.close_all()
lab_factory = mlr.labs.{name}
display(interact_peer.build_replay_lab(lab_factory) if {floor} else lab_factory())
display(*(interact_peer.build_interact_widget(lab_factory, tuned) for tuned in (False, True)))"""
# Returns the name of each visible, enabled control that matches a selector.
LIST_CONTROLS_JS = """selector => [...document.querySelectorAll('.mlr-lab [class*=mlr-control-]')]
    .filter(node => node.offsetWidth && !node.querySelector('[disabled]'))
    .filter(node => node.matches(selector))
    .map(node => node.className.match(/mlr-control-(\\S+)/)[1])"""

type Measurement = dict[str, float] | None
type Action = Callable[[str], Measurement]


@dataclass(frozen=True)
class Timing:
    lab: str
    ms: np.ndarray  # One row per action, with columns for the lab and its two peers.
    loaded_ms: np.ndarray  # As `ms`, but measured to the image's load event.
    frame_bytes: np.ndarray

    @property
    def ratios(self) -> np.ndarray:
        """Speed ratios: to paint, to paint against the tuned peer, and to image load."""
        lab_ms, peer_ms, tuned_ms = np.median(self.ms, axis=0)
        lab_loaded_ms, peer_loaded_ms, _ = np.median(self.loaded_ms, axis=0)
        return np.array([peer_ms / lab_ms, tuned_ms / lab_ms, peer_loaded_ms / lab_loaded_ms])

    def format_row(self) -> str:
        median, p95 = np.percentile(self.ms, [50, 95], axis=0)
        kilobytes = np.median(self.frame_bytes, axis=0) / 1000
        cells = [f"{values[index]:.0f}" for index in (0, 1) for values in (median, p95, kilobytes)]
        cells += [f"{ratio:.1f}" for ratio in self.ratios]
        return format_table_row([f"`{self.lab}`", *cells])


def display_lab(tab: JupyterTab, name: str, floor: bool) -> None:
    """Replace the notebook's output with the lab `name` and its peers."""
    source = CELL_TEMPLATE.format(name=name, floor=floor)
    tab.page.evaluate("text => panel.model.cells.get(0).sharedModel.setSource(text)", source)
    tab.run_all_cells()
    if errors := [problem for problem in tab.find_problems() if "error output" in problem]:
        raise SystemExit(f"{name}: {errors[0]}")
    tab.wait_until("document.querySelector('.mlr-tuned img')?.complete")
    # Outside a lab, JupyterLab handles the arrow keys in a dropdown as shortcuts.
    tab.page.locator(":is(.mlr-peer, .mlr-tuned) :is(select, input)").evaluate_all(
        "menus => menus.forEach(menu => menu.dataset.lmSuppressShortcuts = true)"
    )


def iter_key_presses(tab: JupyterTab, names: list[str]) -> Iterator[Action]:
    """Yield actions that move each control one step and back, indefinitely."""

    def locate_control(selector: str, name: str) -> Locator:
        return tab.page.locator(f"{selector} .mlr-control-{name} :is(.noUi-handle, select, input)")

    def press_key(selector: str, name: str, key: str) -> Measurement:
        tab.page.evaluate(
            STOPWATCH_JS, [locate_control(selector, name).element_handle(), "keydown", selector]
        )
        tab.page.wait_for_timeout(SETTLE_DELAY_MS)
        tab.page.keyboard.press(key)
        return tab.page.evaluate("window.measurement")

    step_and_undo_keys_js = """node => {
        if (node.type === 'checkbox') return ['Space', 'Space'];
        const menu = node.matches('select');
        const keys = menu ? ['ArrowDown', 'ArrowUp'] : ['ArrowRight', 'ArrowLeft'];
        const atEnd = menu ? node.selectedIndex === node.length - 1
            : +node.ariaValueNow >= +node.ariaValueMax;
        return atEnd ? keys.reverse() : keys;
    }"""
    keys = [
        (name, key)
        for name in names
        for key in locate_control(WIDGET_SELECTORS[0], name).evaluate(step_and_undo_keys_js)
    ]
    for name, key in cycle(keys):
        yield lambda selector, name=name, key=key: press_key(selector, name, key)


def iter_uploads(tab: JupyterTab, name: str) -> Iterator[Action]:
    """Upload a table and choose a model for it, untimed. Then upload new rows under its name."""

    def upload_table(selector: str, seed: int) -> Measurement:
        rng = np.random.default_rng(seed)
        table = rng.normal(size=(UPLOAD_ROW_COUNT, 4)).cumsum(axis=1).round(3)
        text = "\n".join(["x1,x2,x3,y", *(",".join(map(str, row)) for row in table)])
        with tab.page.expect_file_chooser() as chooser:
            tab.page.locator(f"{selector} .mlr-control-{name}").click()
        file = {"name": "table.csv", "mimeType": "text/csv", "buffer": text.encode()}
        if seed:
            tab.page.evaluate(STOPWATCH_JS, [chooser.value.element, "change", selector])
        chooser.value.set_files(file)
        return tab.page.evaluate("window.measurement") if seed else None

    for selector in WIDGET_SELECTORS:
        upload_table(selector, seed=0)
        response, predictors = (
            tab.page.locator(f"{selector} .mlr-control-{role} select")
            for role in ("response", "predictors")
        )
        response.select_option(label="y")
        predictors.get_by_role("option", name="y", exact=True).wait_for(state="detached")
        predictors.select_option(label=["x1", "x2", "x3"])
        tab.page.locator(selector).get_by_text("rows of table.csv").first.wait_for()
    for seed in range(1, 1 + WARMUP_COUNT + UPLOAD_COUNT):
        yield lambda selector, seed=seed: upload_table(selector, seed)


def time_actions(lab: str, actions: Iterator[Action], count: int) -> Timing:
    """Run each action on every widget, ignoring those that leave the lab's image unchanged."""
    rounds = [
        [action(selector) for selector in WIDGET_SELECTORS]
        for action in islice(actions, WARMUP_COUNT + count)
    ]
    rounds = [measurements for measurements in rounds[WARMUP_COUNT:] if all(measurements)]
    if not rounds:
        raise SystemExit(f"{lab}: no action changed the image.")
    widths, ms, loaded_ms, frame_bytes = (
        np.array([[measurement[key] for measurement in row] for row in rounds])
        for key in ("width", "ms", "loaded", "bytes")
    )
    if (widths > 1.03 * widths[:, :1]).any():  # Allow 3% for the peer's cropping.
        raise SystemExit(f"{lab}: the images differ in size, so their times are not comparable.")
    return Timing(lab, ms, loaded_ms, frame_bytes)


def time_lab(tab: JupyterTab, name: str, count: int, floor: bool) -> Iterator[tuple[str, Timing]]:
    """Yield a timing for each kind of control that the lab has, with its table's heading."""
    display_lab(tab, name, floor)
    sliders, dropdowns, upload_controls = (
        tab.page.evaluate(LIST_CONTROLS_JS, selector)
        for selector in (".widget-slider", ".widget-dropdown, .widget-checkbox", ".widget-upload")
    )
    if model_sliders := [slider for slider in sliders if slider not in CAMERA_CONTROLS]:
        yield "Sliders", time_actions(name, iter_key_presses(tab, model_sliders), count)
    elif dropdowns:
        yield (
            "Menus, in labs without sliders",
            time_actions(name, iter_key_presses(tab, dropdowns), count),
        )
    if camera_sliders := [slider for slider in sliders if slider in CAMERA_CONTROLS]:
        yield "Camera turns", time_actions(name, iter_key_presses(tab, camera_sliders), count)
    if upload_controls:
        heading = f"Uploads of {UPLOAD_ROW_COUNT} rows"
        yield heading, time_actions(name, iter_uploads(tab, upload_controls[0]), UPLOAD_COUNT)


def format_table(heading: str, timings: list[Timing]) -> str:
    ratios = np.array([timing.ratios for timing in timings])
    summaries = {"Median": np.median(ratios, axis=0), "Lowest": ratios.min(axis=0)}
    return "\n".join(
        [
            f"### {heading}\n",
            "| Lab | ms | p95 | kB | Peer ms | p95 | kB | Ratio | Against tuned | To loaded |",
            "|---|" + "--:|" * 9,
            *(timing.format_row() for timing in timings),
            *(
                format_table_row([f"**{name}**", *[""] * 6, *(f"**{ratio:.1f}**" for ratio in row)])
                for name, row in summaries.items()
                if len(timings) > 1
            ),
            "",
        ]
    )


def main() -> None:
    catalog = list(mlr.labs.catalog())
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help="labs to time (default: all)")
    parser.add_argument("--presses", type=int, default=20, help="for each row (default: 20)")
    parser.add_argument(
        "--floor", action="store_true", help="replay cached frames instead of drawing"
    )
    arguments = parser.parse_args()
    if unknown_names := set(arguments.names) - set(catalog):
        parser.error(
            f"no lab is called {', '.join(unknown_names)}. There are: {', '.join(catalog)}"
        )
    # SystemExit runs the context managers that stop the server and the browser.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("Stopped."))

    tables: dict[str, list[Timing]] = {}
    with (
        start_jupyterlab([BENCHMARK_DIRECTORY / "interact_peer.py"]) as server,
        launch_chromium() as browser,
        open_tab(browser, server, viewport_size=SCREEN_SIZE, device_scale_factor=2) as tab,
    ):
        version = browser.version
        notebook = nbformat.v4.new_notebook(
            cells=[nbformat.v4.new_code_cell()],
            metadata={"kernelspec": {"name": "python3", "display_name": "Python 3"}},
        )
        nbformat.write(notebook, server.notebook_directory / "benchmark.ipynb")
        tab.open_notebook("benchmark.ipynb")
        # JupyterLab is still starting in the background, so the first run is discarded.
        list(time_lab(tab, catalog[0], arguments.presses, arguments.floor))
        for name in arguments.names or catalog:
            for heading, timing in time_lab(tab, name, arguments.presses, arguments.floor):
                tables.setdefault(heading, []).append(timing)
                print(f"{heading}: {timing.format_row()}", file=sys.stderr)
    print(f"{format_environment('jupyterlab', 'ipywidgets', 'matplotlib')}, Chromium {version}.\n")
    print("\n".join(format_table(heading, timings) for heading, timings in tables.items()))


if __name__ == "__main__":
    main()
