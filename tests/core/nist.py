"""Loaders for NIST's Statistical Reference Datasets, and the accuracy of the fits to them.

`python -m tests.core.nist DIRECTORY` prints the tables in docs/accuracy.md.
"""

import re
import sys
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import mlr_teach as mlr
from tests.core.exact_arithmetic import count_correct_digits

DATA_DIRECTORY = Path(__file__).parents[3] / "shared" / "nist"
LINEAR_DATASETS = ["Norris", "Pontius", "NoInt1", "NoInt2", "Longley"]
LINEAR_DATASETS += [f"Wampler{i}" for i in range(1, 6)] + ["Filip"]
ANOVA_DATASETS = ["SiRstv", "AtmWtAg"] + [f"SmLs0{i}" for i in range(1, 10)]


class NistProblem(NamedTuple):
    data: pd.DataFrame
    formula: str
    X: np.ndarray
    certified_values: dict

    @property
    def has_intercept(self):
        return "0 +" not in self.formula

    def fit_models(self):
        """Fit the problem with `fit_matrix` and with `fit`, using default settings."""
        kwargs = {} if self.has_intercept else {"intercept": False}
        return {
            "fit_matrix": mlr.fit_matrix(self.X, self.data["y"].to_numpy(), **kwargs),
            "fit": mlr.fit(self.formula, self.data),
        }


def _read_dataset(name, directory):
    lines = (directory / f"{name}.dat").read_text().splitlines()
    return "\n".join(lines[:60]), np.loadtxt(lines[60:])


def load_linear_problem(name, directory=DATA_DIRECTORY):
    header, values = _read_dataset(name, directory)
    rows = np.array(re.findall(r"^ +B(\d+) +(\S+) +(\S+) *$", header, re.MULTILINE), dtype=float)
    powers = rows[:, 0].astype(int)
    data = pd.DataFrame(values, columns=["y", *(f"x{j}" for j in range(1, values.shape[1]))])
    if values.shape[1] > 2:
        terms, X = list(data.columns[1:]), np.column_stack([np.ones(len(values)), values[:, 1:]])
    else:
        terms = ["x1" if power == 1 else f"I(x1**{power})" for power in powers if power]
        X = values[:, 1:] ** powers
    formula = "y ~ " + " + ".join(["0"] * int(powers[0]) + terms)
    certified_values = {
        "coef": rows[:, 1],
        "se": rows[:, 2],
        "s": float(re.findall(r"Standard Deviation +(\d\S*)", header)[0]),
        "r2": float(re.findall(r"R-Squared +(\S+)", header)[0]),
    }
    return NistProblem(data, formula, X, certified_values)


def load_anova_problem(name, directory=DATA_DIRECTORY):
    header, values = _read_dataset(name, directory)
    indicators = values[:, :1] == np.unique(values[:, 0])[1:]
    F = float(re.findall(r"^Between .* (\S+) *$", header, re.MULTILINE)[0])
    X = np.column_stack([np.ones(len(values)), indicators])
    return NistProblem(pd.DataFrame(values, columns=["g", "y"]), "y ~ C(g)", X, {"F": F})


def count_linear_digits(problem):
    """Return the fewest correct digits of each statistic, over its entries and both models."""
    models = problem.fit_models().values()
    return {
        name: min(count_correct_digits(getattr(model, name), expected) for model in models)
        for name, expected in problem.certified_values.items()
    }


def count_anova_digits(problem):
    """Return the fewest correct digits of F, over both models and every method that reports it."""
    models = problem.fit_models()
    statistics = [model.f_test().statistic for model in models.values()]
    statistics += [model.anova()["F"].iloc[0] for model in models.values()]
    statistics += [
        models["fit"].anova(type=ss_type)["F"].dropna().iloc[-1] for ss_type in (1, 2, 3)
    ]
    return count_correct_digits(statistics, problem.certified_values["F"])


def _print_tables(directory):
    import statsmodels.api as sm

    warnings.filterwarnings(
        "ignore", "The design matrix is rank-deficient"
    )  # statsmodels warns on Filip.

    def print_row(name, *cells):
        print(f"| {name} | " + " | ".join(f"{np.floor(cell * 10) / 10}" for cell in cells) + " |")

    print("| Set | Coefficients | Standard errors | s | R² | statsmodels, coefficients |")
    print("|---" + "|--:" * 5 + "|")
    for name in LINEAR_DATASETS:
        problem = load_linear_problem(name, directory)
        sm_coef = sm.OLS(problem.data["y"], problem.X).fit().params
        sm_digits = count_correct_digits(sm_coef, problem.certified_values["coef"])
        print_row(name, *count_linear_digits(problem).values(), sm_digits)
    print("\n| Set | F | statsmodels |\n|---|--:|--:|")
    for name in ANOVA_DATASETS:
        problem = load_anova_problem(name, directory)
        sm_statistic = sm.OLS(problem.data["y"], problem.X).fit().fvalue
        sm_digits = count_correct_digits(sm_statistic, problem.certified_values["F"])
        print_row(name, count_anova_digits(problem), sm_digits)


if __name__ == "__main__":
    _print_tables(Path(sys.argv[1]))
