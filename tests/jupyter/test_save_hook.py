"""A lab is replaced by its snapshot when the server saves it and when it is exported."""

import json
import os
import subprocess
import sys
from copy import deepcopy
from urllib.request import ProxyHandler, Request, build_opener

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbconvert import HTMLExporter
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from mlr_teach.jupyter.export import LabPreprocessor
from mlr_teach.jupyter.save_hook import WIDGET_VIEW_MIME_TYPE, remove_lab_widget_views
from tools.server import start_jupyterlab

ALT = 'A line, "<b>" & all'
WIDGET_VIEW = {WIDGET_VIEW_MIME_TYPE: {"model_id": "abc", "version_major": 2, "version_minor": 0}}
SNAPSHOT = {"image/png": "AAAA", "text/plain": "Lab: Tilt\nThe slope is 2."}
OTHER_WIDGETS = [
    WIDGET_VIEW | {"text/plain": "IntSlider(value=0)"},
    WIDGET_VIEW | {"image/png": "BBBB", "text/plain": "Canvas()"},
    WIDGET_VIEW | {"image/png": "CCCC", "text/plain": "Lab: chemistry"},
]


def make_notebook(*bundles, **metadata):
    lab_metadata = {"image/png": {"alt": ALT, "width": 760}, "mlr_teach": {"lab": True}}
    outputs = [
        new_output(
            "display_data",
            deepcopy(data),
            metadata=lab_metadata if SNAPSHOT.items() <= data.items() else {},
        )
        for data in bundles
    ]
    cells = [
        new_markdown_cell("Lab: notes", id="a"),
        new_code_cell("lab", id="b", outputs=[new_output("stream", text="Lab: 1\n"), *outputs]),
    ]
    return new_notebook(cells=cells, metadata=metadata)


def test_only_lab_widget_views_are_removed():
    saved = make_notebook(SNAPSHOT | WIDGET_VIEW, *OTHER_WIDGETS)
    assert remove_lab_widget_views(saved) == 1
    assert saved == make_notebook(SNAPSHOT, *OTHER_WIDGETS)


def test_hook_accepts_on_disk_json_format():
    saved = json.loads(nbformat.writes(make_notebook(SNAPSHOT | WIDGET_VIEW)))
    remove_lab_widget_views(saved)
    assert saved == json.loads(nbformat.writes(make_notebook(SNAPSHOT)))


def test_server_saves_snapshots_and_runs_user_hook(tmp_path, monkeypatch):
    (tmp_path / "user_hooks.py").write_text(
        "def hook(model, **_):\n"
        "    if model['type'] == 'notebook':\n"
        "        model['content']['metadata']['seen'] = True\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    config = {
        "jupyter_server_config.json": {"ContentsManager": {"pre_save_hook": "user_hooks.hook"}}
    }
    with start_jupyterlab(config=config) as server:

        def save_file(name, **model):
            request = Request(
                f"{server.url}api/contents/{name}",
                json.dumps(model).encode(),
                {"Authorization": f"token {server.token}"},
                method="PUT",
            )
            build_opener(ProxyHandler({})).open(request).close()
            return (server.notebook_directory / name).read_text()

        saved = save_file(
            "lab.ipynb",
            type="notebook",
            content=make_notebook(SNAPSHOT | WIDGET_VIEW, *OTHER_WIDGETS),
        )
        assert nbformat.reads(saved, 4) == make_notebook(SNAPSHOT, *OTHER_WIDGETS, seen=True)
        saved = save_file("other.ipynb", type="notebook", content=make_notebook(*OTHER_WIDGETS))
        assert nbformat.reads(saved, 4) == make_notebook(*OTHER_WIDGETS, seen=True)
        assert save_file("notes.txt", type="file", format="text", content="Lab: 1") == "Lab: 1"


def test_nbconvert_execute_exports_snapshot_with_alt_text(tmp_path):
    source = (
        "import mlr_teach as mlr\n"
        "figure, _ = mlr.plots.panels()\n"
        "controls = {'b': mlr.labs.slider('Slope', 0, 3, 2)}\n"
        f"mlr.Lab('Tilt', figure, lambda b: f'The slope is {{b}}.', controls, alt={ALT!r})"
    )
    nbformat.write(new_notebook(cells=[new_code_cell(source)]), tmp_path / "lab.ipynb")
    command = [sys.executable, "-m", "nbconvert", "--execute", "--to=html", "lab.ipynb"]
    command.append("--Exporter.preprocessors=mlr_teach.jupyter.export.LabPreprocessor")
    subprocess.run(command, cwd=tmp_path, check=True)
    html = (tmp_path / "lab.html").read_text(encoding="utf-8")
    (image,) = BeautifulSoup(html, "html.parser").select(".jp-OutputArea img")
    assert image["alt"] == f"{ALT} The slope is 2."
    assert image["src"].startswith("data:image/png;base64,iVBOR")
    assert "application/vnd.jupyter.widget" not in html


@pytest.mark.parametrize("sanitize", [False, True])
def test_export_keeps_state_of_other_widgets(sanitize):
    state = {"application/vnd.jupyter.widget-state+json": {"state": {"abc": {}}}}
    exporter = HTMLExporter(preprocessors=[LabPreprocessor], sanitize_html=sanitize)
    html, _ = exporter.from_notebook_node(
        make_notebook(SNAPSHOT | WIDGET_VIEW, OTHER_WIDGETS[0], widgets=state)
    )
    soup = BeautifulSoup(html, "html.parser")
    assert [image["src"] for image in soup.select("img")] == ["data:image/png;base64,AAAA"]
    assert len(soup.select(f'script[type="{WIDGET_VIEW_MIME_TYPE}"]')) == 1
    assert len(soup.select('script[type$="widget-state+json"]')) == 1
