"""Every public callable has a numpydoc docstring and real types, and every example runs."""

import doctest
import inspect
import re
from annotationlib import Format
from importlib import import_module

import pytest

import mlr_teach as mlr
from tests.test_imports import MODULE_PATHS, get_module_name, read_source

# The namespaces that the notebooks and the manual import from.
PUBLIC_MODULES = [
    "mlr_teach",
    "mlr_teach.core.collinearity",
    "mlr_teach.core.distributions",
    "mlr_teach.core.screening",
    "mlr_teach.datasets",
    "mlr_teach.design",
    "mlr_teach.exercises",
    "mlr_teach.exercises.students",
    "mlr_teach.figures",
    "mlr_teach.labs",
    "mlr_teach.plots",
    "mlr_teach.proofs",
    "mlr_teach.simulation",
]
# Users receive instances of these and do not call the constructor.
RESULT_CLASSES = {
    *("DerivationResult", "Description", "Feedback", "Model"),
    *("Picture", "Proof", "Simulation", "Treatment"),
}


def iter_public_objects():
    for module_name in PUBLIC_MODULES:
        module = import_module(module_name)
        for name in getattr(module, "__all__", None) or vars(module):
            value = getattr(module, name)
            is_callable = inspect.isfunction(value) or inspect.isclass(value)
            is_exported = is_callable and (
                hasattr(module, "__all__") or value.__module__ == module_name
            )
            if is_exported and not name.startswith("_"):
                yield value
    yield from mlr.labs.catalog().values()
    yield from mlr.figures.catalog().values()


def iter_public_callables():
    for value in iter_public_objects():
        yield value
        if inspect.isclass(value):
            for name, method in inspect.getmembers(value, inspect.isfunction):
                if not name.startswith("_") and method.__module__.startswith("mlr_teach"):
                    yield method


def get_qualified_name(value):
    return f"{value.__module__.removeprefix('mlr_teach.')}.{value.__qualname__}"


def parse_sections(docstring):
    parts = re.split(r"^([A-Z][A-Za-z ]+)\n-{3,}\n", docstring, flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


@pytest.mark.parametrize("value", dict.fromkeys(iter_public_callables()), ids=get_qualified_name)
def test_public_callable_is_documented_and_typed(value):
    sections = parse_sections(inspect.getdoc(value) or "")
    assert ">>>" in sections.get("Examples", "")
    if inspect.isclass(value) and issubclass(value, Exception):
        return
    # IPython evaluates the annotations, and shows no signature if that fails.
    inspect.signature(value)
    if value.__name__ in RESULT_CLASSES:
        assert "Attributes" in sections
        return
    signature = inspect.signature(value, annotation_format=Format.STRING)
    entries = re.findall(r"^(\S.*?)(?: : .*)?$", sections.get("Parameters", ""), re.MULTILINE)
    documented = {name.strip("* ") for entry in entries for name in entry.split(",")}
    assert documented == set(signature.parameters) - {"self"}
    if not inspect.isclass(value) and signature.return_annotation != "None":
        assert "Returns" in sections
    # matplotlib's keyword arguments, and the values of a lab's controls, can be of any type.
    annotations = [p.annotation for p in signature.parameters.values() if p.kind != p.VAR_KEYWORD]
    assert "Any" not in [*annotations, signature.return_annotation]


@pytest.mark.parametrize(
    "module_name", [get_module_name(path) for path in MODULE_PATHS if ">>>" in read_source(path)]
)
def test_docstring_examples_run(module_name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    module = import_module(f"mlr_teach.{module_name}")
    flags = doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS
    # With empty globals, an example must import what it uses, as a user would have to.
    results = doctest.testmod(module, globs={}, optionflags=flags)
    assert results.attempted > 0
    assert results.failed == 0
