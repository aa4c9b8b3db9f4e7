"""Record a release's public API usage as a fixture for tests/compatibility.

    python tools/record_release.py 7a38dbd tests/compatibility/releases/1.0.0.json

The fixture holds the code in that commit's notebooks, problem sets and manual, and the data that
its own package generates for some student IDs.
"""

import argparse
import json
import re
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat

ROOT = Path(__file__).parents[1]
PYTHON_BLOCK_PATTERN = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
STUDENTS = [
    ("example-course", "example-student"),
    ("example-course", " AB123 "),
    ("STAT 512, autumn", "zoë.müller"),
]
# Runs with the released package on sys.path.
STUDENT_DATA_SCRIPT = """\
import json, sys
import mlr_teach as mlr
json.dump([mlr.students.data(*key).to_csv() for key in json.load(sys.stdin)], sys.stdout)
"""


def iter_code_blocks(path: Path) -> Iterator[dict[str, Any]]:
    """Yield the code cells and exercise solutions of a notebook, or the examples of a page."""
    if path.suffix == ".md":
        for source in PYTHON_BLOCK_PATTERN.findall(path.read_text(encoding="utf-8")):
            yield {"source": source}
        return
    for cell in nbformat.read(path, 4).cells:
        if cell.cell_type == "code":
            yield {"source": cell.source}
        elif "<summary>Solution</summary>" in cell.source:
            for source in PYTHON_BLOCK_PATTERN.findall(cell.source):
                yield {"source": source, "is_solution": True}


def record_release(directory: Path) -> dict[str, Any]:
    """Build the fixture from the release that is unpacked in `directory`."""
    problem_set_paths = sorted(directory.glob("notebooks/problem_sets/source/*/*.ipynb"))
    paths = [
        *sorted(directory.glob("notebooks/*.ipynb")),
        *problem_set_paths,
        *sorted([*directory.glob("*.md"), *directory.glob("docs/*.md")]),
    ]
    programs = {
        path.relative_to(directory).as_posix(): blocks
        for path in paths
        if (blocks := list(iter_code_blocks(path)))
    }
    keys = [(path.stem, *student) for path in problem_set_paths for student in STUDENTS]
    command = [sys.executable, "-c", STUDENT_DATA_SCRIPT]
    output = subprocess.check_output(command, input=json.dumps(keys), cwd=directory, text=True)
    student_data = [
        {"arguments": key, "csv": csv} for key, csv in zip(keys, json.loads(output), strict=True)
    ]
    return {"programs": programs, "student_data": student_data}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("commit")
    parser.add_argument("output_path", type=Path)
    arguments = parser.parse_args()
    archive = subprocess.check_output(["git", "archive", arguments.commit], cwd=ROOT)
    with TemporaryDirectory() as directory, tarfile.open(fileobj=BytesIO(archive)) as tar_file:
        tar_file.extractall(directory)
        fixture = {"commit": arguments.commit, **record_release(Path(directory))}
    text = json.dumps(fixture, ensure_ascii=False, indent=1)
    arguments.output_path.write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
