"""The packaging files agree with each other, and the test command collects the right files."""

import re
import shutil
import subprocess
import sys
import tomllib
from collections import defaultdict
from importlib.metadata import packages_distributions
from pathlib import Path

import nbformat
import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

import course
from tests.notebooks.helpers import LESSON_PATHS, ROOT
from tests.test_imports import MODULE_PATHS, iter_imported_names, read_source

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]
PYTHON_VERSIONS = re.findall(r"Python :: (3\.\d+)", "\n".join(PROJECT["classifiers"]))
PYPI_NAMES = {"matplotlib-base": "matplotlib", "nbconvert-core": "nbconvert"}
# The package imports these only inside Jupyter, which depends on them.
HOST_PACKAGES = {"ipython", "jupyter-server", "nbformat", "traitlets"}


def parse_specifiers(lines):
    requirements = map(Requirement, lines)
    return {
        canonicalize_name(PYPI_NAMES.get(requirement.name, requirement.name)): requirement.specifier
        for requirement in requirements
    }


def read_conda_environment(name):
    """Return the channels, Python requirement and other requirements of an environment file."""
    environment = yaml.safe_load((ROOT / name).read_text())
    python, *conda_requirements, pip_section = environment["dependencies"]
    return environment["channels"], python, [*conda_requirements, *pip_section["pip"]]


def test_binder_environment_matches_pyproject():
    channels, python, requirements = read_conda_environment("binder/environment.yml")
    test_extra = parse_specifiers(EXTRAS["test"])
    extra_specifiers = {"nbval": test_extra["nbval"], "pytest": test_extra["pytest"], "pip": ""}
    assert (
        parse_specifiers(requirements)
        == parse_specifiers(PROJECT["dependencies"]) | extra_specifiers
    )
    assert channels == ["conda-forge", "nodefaults"]
    # repo2docker treats a version range as unspecified, and then installs an old Python.
    assert python == f"python={PYTHON_VERSIONS[0]}"


def test_conda_environment_extends_binder_environment():
    channels, python, requirements = read_conda_environment("binder/environment.yml")
    assert read_conda_environment("environment.yml") == (channels, python, [*requirements, "-e ."])


def test_every_requirement_is_pinned_within_its_bounds():
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pins = defaultdict(list)
    for pin in (Requirement(line) for line in lines if not line.startswith("#")):
        pins[pin.name].append(Version(str(pin.specifier).removeprefix("==")))
    assert not any(version.is_prerelease for versions in pins.values() for version in versions)
    for group in (PROJECT["dependencies"], *EXTRAS.values()):
        for name, specifier in parse_specifiers(group).items():
            if name != PROJECT["name"]:
                assert pins[name] and all(version in specifier for version in pins[name]), name


def test_every_imported_library_is_declared():
    declared = {*parse_specifiers(PROJECT["dependencies"]), *HOST_PACKAGES}
    providers = packages_distributions()
    libraries = {
        name.partition(".")[0]
        for module in MODULE_PATHS
        for name in iter_imported_names(module, read_source(module))
    }
    for library in libraries - {"mlr_teach", *sys.stdlib_module_names}:
        assert declared & set(map(canonicalize_name, providers[library])), library


def test_python_versions_agree():
    minimum, maximum = PYTHON_VERSIONS[0], PYTHON_VERSIONS[-1]
    assert PROJECT["requires-python"] == f">={minimum}"
    assert ".".join(map(str, course.MIN_PYTHON_VERSION)) == minimum
    assert ".".join(map(str, course.MAX_PINNED_PYTHON_VERSION)) == maximum
    assert (ROOT / ".python-version").read_text().strip() == maximum


@pytest.fixture
def project(tmp_path):
    """A project with the real pyproject.toml, one test and one problem set."""
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    (tmp_path / "tests").mkdir()
    (tmp_path / "tests/test_one.py").write_text("def test_one(): pass")
    (tmp_path / "notebooks/problem_sets").mkdir(parents=True)
    write_notebook(tmp_path / "notebooks/problem_sets/01_set.ipynb", stored_output="")
    return tmp_path


def write_notebook(path, stored_output):
    output = nbformat.v4.new_output("stream", text=stored_output)
    cell = nbformat.v4.new_code_cell("print(1 + 1)", execution_count=1, outputs=[output])
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), path)


def run_test_command(directory, *arguments):
    command = [sys.executable, "-m", *course.PYTEST_COMMAND, *arguments]
    return subprocess.run(command, cwd=directory, capture_output=True, text=True).stdout


@pytest.mark.parametrize(
    ("arguments", "test_files"), [([], {"test_one.py"}), (["notebooks"], set())]
)
def test_command_collects_lessons_but_not_problem_sets(project, arguments, test_files):
    for lesson in LESSON_PATHS:
        shutil.copy(lesson, project / "notebooks")
    output = run_test_command(project, "--collect-only", "--quiet", *arguments)
    files = {Path(line.partition("::")[0]).name for line in output.splitlines() if "::" in line}
    assert LESSON_PATHS
    assert files == test_files | {lesson.name for lesson in LESSON_PATHS}


def test_command_fails_on_stale_notebook_output(project):
    names = ["notebooks/01_right.ipynb", "notebooks/02_stale.ipynb"]
    for name, stored_output in zip(names, ["2\n", "3\n"], strict=True):
        write_notebook(project / name, stored_output)
    report = run_test_command(project, *names)
    assert "1 failed, 1 passed" in report
    assert f"FAILED {names[1]}" in report


@pytest.mark.parametrize("category", ["DeprecationWarning", "FutureWarning"])
def test_command_fails_on_deprecation_in_project_code(project, category):
    source = f"import warnings\ndef test_one(): warnings.warn('obsolete', {category})"
    (project / "tests/test_one.py").write_text(source)
    assert "1 failed" in run_test_command(project, "-n0", "tests")
