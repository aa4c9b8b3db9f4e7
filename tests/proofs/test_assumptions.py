"""Custom and built-in assumptions, and the validation of `Given`."""

import re
from pathlib import Path

import numpy as np
import pytest

import mlr_teach as mlr
from mlr_teach.proofs import BUILTIN_ASSUMPTIONS, AssumptionError, Given, Theorem
from mlr_teach.proofs.assumptions.context import get_context
from mlr_teach.proofs.symbolic.normalizer import is_provable

ORTHOGONAL_COLUMNS = Given(
    "extra",
    "Z is orthogonal to X",
    symbols={"Z": "n x q"},
    facts=["X'Z = 0"],
    invertible=["Z'Z"],
    define={"P": "Z(Z'Z)^-1Z'"},
)


def test_custom_symbols_are_proved_and_refuted():
    assert mlr.prove("(H + P)^2 = H + P", [ORTHOGONAL_COLUMNS]).verdict == "proved"
    assert mlr.prove("tr(M - P) = n - p - 1 - q", [ORTHOGONAL_COLUMNS]).verdict == "proved"
    assert mlr.prove("P one = 0", [ORTHOGONAL_COLUMNS, "intercept"]).verdict == "proved"
    assert "true if X has an intercept" in mlr.prove("P one = 0", [ORTHOGONAL_COLUMNS]).reason
    assert mlr.prove("P = M", [ORTHOGONAL_COLUMNS]).verdict == "refuted"


def test_custom_assumption_can_be_dropped():
    theorem = Theorem(
        "orthogonal_projections", "Orthogonal projections", "HP = 0", [ORTHOGONAL_COLUMNS]
    )
    assert "true if Z is orthogonal to X" in theorem.prove(without="extra").reason


def test_fact_can_constrain_design_matrix():
    centered = Given("centered", "every column of X is centred", facts=["X'one = 0"])
    assert mlr.prove("HJ = 0", [centered]).verdict == "proved"
    with pytest.raises(AssumptionError, match="contradict"):
        mlr.prove("H = I", [centered, "intercept"])


def test_nonlinear_fact_uses_example_callback():
    def set_reversal_matrix(arrays, rng):
        arrays["P"] = np.eye(len(arrays["X"]), dtype=int)[::-1]

    orthogonal = Given(
        "orthogonal",
        "P'P = I",
        symbols={"P": "n x n"},
        facts=["P'P = I"],
        example=set_reversal_matrix,
    )
    assert mlr.prove("((PX)'PX)^-1(PX)'Py = betahat", [orthogonal]).verdict == "proved"
    assert mlr.prove("Py = y", [orthogonal]).verdict == "refuted"
    assert mlr.prove("P' = P", [orthogonal]).verdict == "undecided"


def test_fact_about_y_makes_moments_undecided():
    centered = Given("centered", "y is centred", facts=["one'y = 0"])
    assert mlr.prove("SST = y'y", [centered]).verdict == "proved"
    assert mlr.prove("Var(ybar) = 0", [centered]).verdict == "undecided"


def test_invalid_inverse_hint_is_ignored():
    invalid_hint = Given("invalid_hint", "no constraint", inverses={"X'X": "X'X"})
    context = get_context((invalid_hint,))
    assert not is_provable(context, *context.compile_chain("(X'X)^-1 = X'X"))
    assert mlr.prove("HH = H", [invalid_hint]).verdict == "proved"


@pytest.mark.parametrize(
    ("kwargs", "expected_message"),
    [
        ({"facts": ["H = I"]}, "contradict"),
        ({"facts": ["1 = 2"]}, "contradict"),
        ({"facts": ["n = p"]}, "contradict"),
        ({"facts": ["sigma2 = -1"]}, "contradict"),
        ({"symbols": {"z": "n x 1"}, "facts": ["X'z = 0", "z = X b", "one'z = 1"]}, "contradict"),
        ({"invertible": ["H"]}, "contradict"),
        ({"requires": ["column"], "sizes": {"q": 2}}, "contradict"),
        ({"requires": ["unequal"], "variances": {"y": "I"}}, "contradict"),
        ({"requires": ["matrix", "recoding"]}, "A is already defined"),
        ({"symbols": {"H": "n x n"}}, "H is already defined"),
        ({"symbols": {"<b>": "n x n"}}, "ASCII letters"),
        ({"symbols": {"Z": "big"}}, "n x q"),
        ({"facts": ["X = y"]}, "cannot be equal"),
        ({"facts": ["E(y) = 0"]}, "means="),
        ({"facts": "H = H"}, "must be a list"),
        ({"requires": ["intercpt"]}, "Choose from intercept"),
    ],
)
def test_invalid_assumption_is_rejected(kwargs, expected_message):
    with pytest.raises(AssumptionError, match=expected_message):
        mlr.prove("H = I", [Given("invalid", "a condition holds", **kwargs)])


@pytest.mark.parametrize("name", BUILTIN_ASSUMPTIONS)
def test_builtin_assumption_is_consistent_with_intercept(name):
    # docs/checker.md specifies intercept1 for use with column.
    assumptions = [name, "intercept1" if name == "column" else "intercept"]
    assert mlr.prove("SST = SSR + SSE", assumptions).verdict == "proved"
    assert mlr.prove("H = I", assumptions).verdict == "refuted"


def test_manual_lists_all_assumptions_and_examples_run():
    manual = (Path(__file__).parents[2] / "docs" / "checker.md").read_text(encoding="utf-8")
    assert [name for name in BUILTIN_ASSUMPTIONS if f"`{name}`" not in manual] == []
    exec("\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), {})


def test_fact_is_not_solved_for_symbol_on_both_sides():
    invariant = Given(
        "invariant", "PX = X", symbols={"P": "n x n"}, facts=["PX = X"], sizes={"p": 6}
    )
    assert mlr.prove("PH = H", [invariant]).verdict == "proved"
    assert mlr.prove("P = H", [invariant]).verdict == "refuted"


def test_shape_accepts_positive_definite_suffix():
    positive_definite = Given(
        "positive_definite", "V is a variance", symbols={"V": "n x n positive definite"}
    )
    assert mlr.prove("V' = V", [positive_definite]).verdict == "proved"


@pytest.mark.parametrize(
    ("kwargs", "expected_message"),
    [
        ({"symbols": ["Z"]}, "must be a dict"),
        ({"define": ["P = H"]}, "must be a dict"),
        ({"symbols": {"Z": ("n", "q")}}, "must be a string"),
        ({"sizes": {"p": "1"}}, "must be an integer"),
        ({"sizes": {"p": 9}}, "from 1 to 6"),
        ({"variances": {"eps": "I"}}, "variance of y"),
        ({"variances": {"y": "-I"}, "sizes": {"p": 6}}, "contradict"),
        ({"example": lambda arrays, rng: arrays.update(b=arrays["b"] / 2)}, "not floats"),
    ],
)
def test_invalid_argument_is_reported(kwargs, expected_message):
    with pytest.raises(AssumptionError, match=expected_message):
        mlr.prove("H = H", [Given("invalid", "a condition holds", **kwargs)])
