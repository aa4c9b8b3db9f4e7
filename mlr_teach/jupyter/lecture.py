"""A Jupyter server extension that presents the server's default notebook as soon as it opens.

It is enabled only while LECTURE_CONFIG_DIRECTORY is on JUPYTER_CONFIG_PATH, which
`mlr-teach lecture` sets. labextension/src/lecture.js starts the presentation.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jupyter_server.serverapp import ServerApp

INSTRUCTIONS = (
    "The slides appear once every cell has run. Space shows the next, Shift+Space the previous,\n"
    "N opens the speaker notes in a second window, and Esc exits the slides."
)


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: ServerApp) -> None:
    # The page gets this notebook's URL, so that opening any other notebook does not run it.
    page_config = server.web_app.settings.setdefault("page_config_data", {})
    page_config["mlrLecture"] = server.default_url
