"""`mlr-teach lecture`, from the command line to the last slide."""

import nbformat
from playwright.sync_api import expect

from mlr_teach import cli
from tests.browser.helpers import drag_slider, hash_image, step_slider
from tools.browser import open_tab
from tools.server import start_jupyterlab
from tools.slides import iter_slides

LESSON_PATH = cli.NOTEBOOK_DIRECTORY / "03_hat_matrix.ipynb"
COMMAND = ("mlr_teach", "lecture", "03", "--dir=.")
DEFAULT_SETTINGS = {"labconfig/default_setting_overrides.json": {}}


def test_lecture_command_shows_slides_with_live_labs_and_notes(browser):
    cells = nbformat.read(LESSON_PATH, 4).cells
    slide_types = [cell.metadata.get("slideshow", {}).get("slide_type") for cell in cells]
    with (
        start_jupyterlab([LESSON_PATH], command=COMMAND, config=DEFAULT_SETTINGS) as server,
        open_tab(browser, server, use_default_url=True) as tab,
    ):
        tab.wait_until("document.querySelector('.jp-Deck .jp-deck-mod-onscreen:focus')")
        tab.page.evaluate("() => { window.panel = jupyterapp.shell.currentWidget }")
        tab.wait_until_rendered()
        with tab.page.expect_popup() as popup:
            tab.page.keyboard.press("n")
        notes_page = popup.value

        visible_indices, note_count, moved_lab_count = [], 0, 0
        for slide in iter_slides(tab):
            assert slide.problems == []
            visible_indices += slide.cell_indices
            expect(notes_page.get_by_role("heading")).to_contain_text(f"Slide {slide.number} of")
            note_count += notes_page.locator(".jp-RenderedMarkdown").count()
            for lab in tab.page.locator(".jp-deck-mod-onscreen .mlr-lab").all():
                slider = lab.get_by_role("slider").first
                initial_hash = hash_image(lab)
                step_slider(lab, slider)
                drag_slider(lab, slider)
                assert hash_image(lab) != initial_hash
                assert tab.page.evaluate("panel.content.activeCellIndex") == slide.cell_indices[-1]
                moved_lab_count += 1

        assert visible_indices == [
            index
            for index, slide_type in enumerate(slide_types)
            if slide_type not in ("skip", "notes")
        ]
        assert note_count == slide_types.count("notes") > 0
        assert moved_lab_count > 0
        assert tab.external_requests == []
