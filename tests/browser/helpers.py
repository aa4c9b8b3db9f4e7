"""Keyboard and mouse actions on a lab in the browser."""

from playwright.sync_api import expect

from tools.server import TIMEOUT_SECONDS

expect.set_options(timeout=1000 * TIMEOUT_SECONDS)

HASH_IMAGE_JS = """async image => {
    await image.decode();
    const bytes = await (await fetch(image.src)).arrayBuffer();
    return new Uint32Array(await crypto.subtle.digest('SHA-256', bytes)).join();
}"""


def get_image(lab):
    return lab.locator(".mlr-lab-image")


def hash_image(lab):
    """Return the SHA-256 digest of the lab's current image."""
    return get_image(lab).evaluate(HASH_IMAGE_JS)


def press_and_wait(lab, key):
    """Press `key`, and wait until the lab's image changes."""
    previous_source = get_image(lab).get_attribute("src")
    lab.page.keyboard.press(key)
    expect(get_image(lab)).not_to_have_attribute("src", previous_source)


def step_slider(lab, slider):
    """Move a slider one step by keyboard, to the left if it is at its maximum."""
    slider.focus()
    is_at_maximum = slider.evaluate("node => +node.ariaValueNow >= +node.ariaValueMax")
    press_and_wait(lab, "ArrowLeft" if is_at_maximum else "ArrowRight")


def drag_slider(lab, slider):
    """Drag a slider to its far end with the mouse."""
    previous_source = get_image(lab).get_attribute("src")
    is_in_upper_half = slider.evaluate(
        "node => 2 * node.ariaValueNow > +node.ariaValueMin + +node.ariaValueMax"
    )
    slider.hover()
    box, mouse = slider.bounding_box(), lab.page.mouse
    mouse.down()
    mouse.move(box["x"] + (-200 if is_in_upper_half else 200), box["y"])
    mouse.up()
    expect(get_image(lab)).not_to_have_attribute("src", previous_source)
