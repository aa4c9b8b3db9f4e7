"""Step through a deck with the Space key, and measure each slide."""

from collections.abc import Iterator
from dataclasses import dataclass

from tools.browser import JupyterTab

SCREEN_SIZE = (1280, 720)

MEASURE_SLIDE_JS = """() => {
    const cells = panel.content.widgets;
    const visibleCells = cells.filter(cell => cell.hasClass('jp-deck-mod-onscreen'));
    const top = visibleCells[0].node.getBoundingClientRect().top;
    return {
        cells: visibleCells.map(cell => cells.indexOf(cell)),
        height: Math.ceil(visibleCells.at(-1).node.getBoundingClientRect().bottom - top),
        isComplete: visibleCells.at(-1) === panel.content.activeCell,
        firstLine: visibleCells[0].model.sharedModel.source.split('\\n')[0].slice(0, 50),
    };
}"""


@dataclass(frozen=True)
class Slide:
    number: int
    cell_indices: list[int]
    height: int
    problems: list[str]


def iter_slides(tab: JupyterTab) -> Iterator[Slide]:
    """Yield each slide while all of it is on the screen."""
    number = 0
    while True:
        state = tab.page.evaluate(MEASURE_SLIDE_JS)
        if state["isComplete"]:
            number += 1
            problems = tab.find_problems(state["cells"])
            if (overflow := state["height"] - SCREEN_SIZE[1]) > 0:
                problems.append(
                    f"cell {state['cells'][0]}: too tall by {overflow} px: {state['firstLine']}"
                )
            yield Slide(
                number,
                state["cells"],
                state["height"],
                [f"slide {number}, {problem}" for problem in problems],
            )
        if not tab.advance_slide():
            return
