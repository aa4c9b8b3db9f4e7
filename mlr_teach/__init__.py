"""Multiple linear regression: the library, derivation checker, labs and exercises of the course.

Each name is imported on first use, so a script that only fits never loads matplotlib or ipywidgets.

Regression
    fit, fit_matrix, Model, compare, best_subsets, explain, simulate, plots, core, ModelError
Data
    datasets, read_table
Course
    prove, theorem, proofs, labs, Lab, figures, check, exercises, students

Examples
--------
>>> import mlr_teach as mlr
>>> model = mlr.fit("volume ~ diameter + height", mlr.datasets.load("trees"))
>>> round(model.r2, 3)
0.948
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # For editors and type checkers. A test keeps it equal to the dicts below.
    from mlr_teach import core as core
    from mlr_teach import datasets as datasets
    from mlr_teach import exercises as exercises
    from mlr_teach import figures as figures
    from mlr_teach import labs as labs
    from mlr_teach import plots as plots
    from mlr_teach import proofs as proofs
    from mlr_teach.errors import ModelError as ModelError
    from mlr_teach.exercises import check as check
    from mlr_teach.exercises import students as students
    from mlr_teach.io.reader import read_table as read_table
    from mlr_teach.labs import Lab as Lab
    from mlr_teach.model import Model as Model
    from mlr_teach.model import best_subsets as best_subsets
    from mlr_teach.model import compare as compare
    from mlr_teach.model import fit as fit
    from mlr_teach.model import fit_matrix as fit_matrix
    from mlr_teach.model.interpretation import explain as explain
    from mlr_teach.proofs import prove as prove
    from mlr_teach.proofs import theorem as theorem
    from mlr_teach.simulation import simulate as simulate

_SUBMODULES = {
    "core": "core",
    "datasets": "datasets",
    "proofs": "proofs",
    "plots": "plots",
    "figures": "figures",
    "labs": "labs",
    "exercises": "exercises",
    "students": "exercises.students",
}
_ATTRIBUTE_MODULES = {
    "ModelError": "errors",
    "read_table": "io.reader",
    "Model": "model",
    "fit": "model",
    "fit_matrix": "model",
    "compare": "model",
    "best_subsets": "model",
    "explain": "model.interpretation",
    "simulate": "simulation",
    "prove": "proofs",
    "theorem": "proofs",
    "Lab": "labs",
    "check": "exercises",
}
__all__ = [*_SUBMODULES, *_ATTRIBUTE_MODULES]


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        value = import_module(f"{__name__}.{_SUBMODULES[name]}")
    elif name in _ATTRIBUTE_MODULES:
        value = getattr(import_module(f"{__name__}.{_ATTRIBUTE_MODULES[name]}"), name)
    else:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = value
    return value


def __dir__() -> list[str]:
    return sorted(__all__)
