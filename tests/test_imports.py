"""Imports follow the layers and form no cycle, and large libraries load only when needed."""

import ast
import re
import subprocess
import sys
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

import mlr_teach

PACKAGE_DIRECTORY = Path(mlr_teach.__file__).parent
# Each layer may import itself and the layers before it. A module belongs to the longest match.
LAYERS = [
    *("errors", "messages", "lessons.registry", "core.arrays", "core.linalg", "core"),
    *("datasets", "io", "design", "model", "simulation", "proofs", "jupyter", "plots"),
    *("figures", "labs", "exercises", "lessons.models", "lessons", "cli", "__main__"),
]
BASE_LAYERS = {"errors", "messages", "lessons.registry"}
# These must import without the numerical stack, so they may use only the base layers.
STANDALONE_LAYERS = {"proofs", "jupyter"}
LAZY_NAMES = mlr_teach._SUBMODULES | mlr_teach._ATTRIBUTE_MODULES
MODULE_PATHS = sorted(
    path.relative_to(PACKAGE_DIRECTORY)
    for path in PACKAGE_DIRECTORY.rglob("*.py")
    if path != PACKAGE_DIRECTORY / "__init__.py"
)
DISPLAY_LIBRARIES = {"sympy", "matplotlib", "ipywidgets"}
NUMERICAL_LIBRARIES = {"scipy", "pandas", "formulaic"}


def get_module_name(path):
    return ".".join(path.with_suffix("").parts).removesuffix(".__init__")


def read_source(path):
    return (PACKAGE_DIRECTORY / path).read_text(encoding="utf-8")


def find_attributes(name, nodes):
    attributes = (node for node in nodes if isinstance(node, ast.Attribute))
    return {node.attr for node in attributes if ast.unparse(node.value) == name}


def iter_imported_names(path, source):
    """Yield the qualified name of every import in `source`, including those inside functions."""
    package = ".".join(["mlr_teach", *path.parts[:-1]])
    nodes = list(ast.walk(ast.parse(source)))
    for node in nodes:
        if isinstance(node, ast.Import):
            for alias in node.names:
                if alias.name == "mlr_teach":  # It is lazy, so only the attributes used count.
                    attributes = find_attributes(alias.asname or alias.name, nodes)
                    yield from (f"mlr_teach.{name}" for name in attributes)
                else:
                    yield alias.name
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{origin}.{alias.name}" for alias in node.names)


def iter_internal_imports(path, source):
    """Yield the imports from this package, relative to it, with lazy names resolved."""
    for name in iter_imported_names(path, source):
        library, _, relative_name = name.partition(".")
        if library == "mlr_teach":
            yield LAZY_NAMES.get(relative_name, relative_name)


def find_longest_prefix(name, prefixes):
    matches = [prefix for prefix in prefixes if f"{name}.".startswith(f"{prefix}.")]
    assert matches, f"{name} matches none of {prefixes}"
    return max(matches, key=len)


def find_forbidden_imports(path, source):
    layer = find_longest_prefix(get_module_name(path), LAYERS)
    allowed = BASE_LAYERS if layer in STANDALONE_LAYERS else LAYERS[: LAYERS.index(layer)]
    forbidden = [
        name
        for name in iter_internal_imports(path, source)
        if find_longest_prefix(name, LAYERS) not in {layer, *allowed}
    ]
    if layer != "design":
        imported_names = iter_imported_names(path, source)
        forbidden += [name for name in imported_names if name.startswith("formulaic")]
    return forbidden


def find_import_cycle(sources):
    """Return one cycle among the modules in `sources`, a dict from path to source, or None."""
    module_names = [get_module_name(path) for path in sources]
    graph = {
        get_module_name(path): {
            find_longest_prefix(name, module_names) for name in iter_internal_imports(path, source)
        }
        for path, source in sources.items()
    }
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1]
    return None


def list_loaded_modules(code):
    """Return the names in sys.modules after a new interpreter has run `code`."""
    script = f"import sys, mlr_teach as mlr\n{code}\nprint(*sys.modules)"
    command = [sys.executable, "-c", script]
    return set(subprocess.check_output(command, text=True, cwd=PACKAGE_DIRECTORY.parent).split())


@pytest.mark.parametrize("path", MODULE_PATHS, ids=Path.as_posix)
def test_module_imports_only_lower_layers(path):
    assert find_forbidden_imports(path, read_source(path)) == []


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("io/reader.py", "from ..model import fit"),
        ("io/reader.py", "from .. import fit"),
        ("core/linalg/qr.py", "from mlr_teach.core.least_squares import solve"),
        ("model/fitting.py", "def plot():\n    from mlr_teach.plots import show"),
        ("plots/__init__.py", "from .. import labs"),
        ("plots/marks.py", "import mlr_teach as mlr\nmlr.fit, mlr.check"),
        ("proofs/prover.py", "from mlr_teach.core.arrays import Matrix"),
        ("labs/lab.py", "from mlr_teach.lessons.models import fit_trees_model"),
        ("lessons/models.py", "from mlr_teach.lessons.lesson01 import figures"),
        ("model/fitting.py", "import formulaic.errors"),
    ],
)
def test_forbidden_import_is_detected(path, source):
    assert len(find_forbidden_imports(Path(path), source)) == 1


def test_modules_form_no_import_cycle():
    assert find_import_cycle({path: read_source(path) for path in MODULE_PATHS}) is None


def test_import_cycle_is_detected():
    sources = {
        Path("core/a.py"): "from mlr_teach.core.b import f",
        Path("core/b.py"): "def f():\n    from mlr_teach.core import a",
    }
    assert set(find_import_cycle(sources)) == {"core.a", "core.b"}


def test_importing_the_package_loads_no_library():
    assert not list_loaded_modules("") & {"numpy", *DISPLAY_LIBRARIES, *NUMERICAL_LIBRARIES}


def test_fit_matrix_does_not_load_formulaic():
    code = "repr(mlr.fit_matrix([[1, 0], [1, 1], [1, 3]], [1, 3, 4]))"
    assert "formulaic" not in list_loaded_modules(code)


def test_fitting_loads_no_display_library():
    modules = list_loaded_modules(
        "model = mlr.fit('volume ~ diameter + height', mlr.datasets.load('trees'))\n"
        "repr(model), model.coefficients(), model.anova(), mlr.fit_matrix(model.X, model.y)"
    )
    assert "formulaic" in modules
    assert not modules & DISPLAY_LIBRARIES


def test_checking_every_exercise_loads_no_display_library():
    modules = list_loaded_modules("[mlr.check(key, 1) for key in mlr.exercises.catalog()]")
    assert "mlr_teach.lessons.models" in modules
    assert not modules & DISPLAY_LIBRARIES


def test_checking_an_exercise_imports_only_its_lesson():
    modules = " ".join(list_loaded_modules("mlr.check('03.4', 43)"))
    assert set(re.findall(r"lessons\.lesson(\d\d)", modules)) == {"03"}


def test_proving_a_theorem_loads_only_numpy():
    modules = list_loaded_modules("mlr.theorem('hat_idempotent')")
    assert "numpy" in modules
    assert not modules & (DISPLAY_LIBRARIES | NUMERICAL_LIBRARIES)


@pytest.mark.parametrize("name", mlr_teach.__all__)
def test_public_name_resolves(name):
    assert getattr(mlr_teach, name).__name__.rpartition(".")[2] == name
    assert name in dir(mlr_teach)


def test_unknown_name_raises_attribute_error():
    with pytest.raises(AttributeError, match="'fitt'"):
        _ = mlr_teach.fitt


def test_type_checking_imports_match_the_lazy_names():
    path = Path("__init__.py")
    block = next(node for node in ast.parse(read_source(path)).body if isinstance(node, ast.If))
    assert set(iter_imported_names(path, ast.unparse(block))) == {
        *(f"mlr_teach.{module}" for module in mlr_teach._SUBMODULES.values()),
        *(f"mlr_teach.{module}.{name}" for name, module in mlr_teach._ATTRIBUTE_MODULES.items()),
    }
