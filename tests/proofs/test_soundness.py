"""Tests the rewriting against exact values, without the guard examples that `prove` applies."""

import re
from contextlib import suppress
from copy import copy
from fractions import Fraction
from itertools import islice, pairwise
from random import Random

import numpy as np
import pytest
import sympy

import mlr_teach as mlr
from mlr_teach.proofs import THEOREMS, Given
from mlr_teach.proofs.assumptions.context import get_context, resolve_assumptions
from mlr_teach.proofs.limits import SearchAborted, limit_operations
from mlr_teach.proofs.numeric.evaluation import Example, UndefinedValueError
from mlr_teach.proofs.numeric.examples import (
    SMALL_CONFIGS,
    generate_generic_example,
    iter_small_examples,
)
from mlr_teach.proofs.numeric.rational_matrix import RationalMatrix, SingularMatrixError
from mlr_teach.proofs.symbolic import normalizer as normalizer_module
from mlr_teach.proofs.symbolic.algebra import Algebra
from mlr_teach.proofs.symbolic.normalizer import Normalizer, is_provable
from mlr_teach.proofs.symbolic.rewriting import RewriteSystem
from mlr_teach.proofs.symbolic.scalars import Scalar
from mlr_teach.proofs.syntax.tree import MOMENT_OPS, MalformedError
from tests.proofs.expressions import LEAVES_BY_ASSUMPTION, evaluate_normal_form, generate_expression


def has_higher_moments(context, lines):
    moments = [node for line in lines for node in line.iter_nodes() if node.op in MOMENT_OPS]
    return any(context.compute_moment_degree(node) > 2 for node in moments)


def find_normal_form_mismatches(assumption_name, expression_count):
    """Return the random expressions that differ from their normal form, and the number compared."""
    context, rng = get_context(resolve_assumptions(assumption_name)), Random(assumption_name)
    example, mismatches, comparison_count = generate_generic_example(context), [], 0
    for _ in range(expression_count):
        shape = rng.choice(["nn", "11", "n1", "k1", "kk"])
        text = generate_expression(rng, assumption_name, shape, depth=3)
        (tree,) = context.compile_chain(text)
        if has_higher_moments(context, [tree]):
            continue
        # Common factors are not cancelled, so a normal form can evaluate to 0/0 on an example.
        with (
            suppress(UndefinedValueError, SearchAborted, ZeroDivisionError),
            limit_operations(20_000),
        ):
            expected, normalizer = example.evaluate_node(tree), Normalizer.from_context(context)
            normal_form = normalizer.normalize_node(tree)
            if evaluate_normal_form(normal_form, tree.shape, normalizer, example) != expected:
                mismatches.append(text)
            comparison_count += 1
    return mismatches, comparison_count


@pytest.mark.parametrize("assumption_name", ["", *LEAVES_BY_ASSUMPTION])
def test_normal_form_preserves_value(assumption_name):
    mismatches, comparison_count = find_normal_form_mismatches(assumption_name, 120)
    assert mismatches == []
    assert comparison_count > 90


def inject_rule_bug(monkeypatch):
    """Replace the completed rule X pick = one by X pick = 2 one."""
    context = get_context(resolve_assumptions("intercept"))
    algebra, letter_by_name = normalizer_module._build_algebra(context)
    one = letter_by_name["one"]
    word = next(
        word for word, terms in algebra.rules.items() if terms.keys() == {one} and len(word) == 2
    )
    faulty_algebra = copy(algebra)
    faulty_algebra.rules[word] = {one: Scalar.from_number(2)}
    faulty_algebra._clear_caches()
    monkeypatch.setattr(
        normalizer_module, "_build_algebra", lambda context: (faulty_algebra, letter_by_name)
    )


def inject_transpose_bug(monkeypatch):
    """Make transposition a no-op for every square word with more than one letter."""
    original = RewriteSystem.transpose_word

    def transpose_word(self, word):
        is_square = word and self.letters[word[0]].shape[0] == self.letters[word[-1]].shape[1]
        return word if is_square and len(word) > 1 else original(self, word)

    monkeypatch.setattr(RewriteSystem, "transpose_word", transpose_word)


def inject_trace_bug(monkeypatch):
    """Make tr(I) equal n for an identity of any size."""
    original = Algebra._compute_word_trace
    n = get_context(()).shapes["y"][0]
    monkeypatch.setattr(
        Algebra, "_compute_word_trace", lambda self, word, size: original(self, word, n)
    )


@pytest.mark.parametrize("inject_bug", [inject_rule_bug, inject_transpose_bug, inject_trace_bug])
def test_injected_bug_causes_mismatch(inject_bug, monkeypatch):
    assert mlr.prove("H one = one", "intercept")  # Populates the shared cache before the injection.
    inject_bug(monkeypatch)
    mismatches, _ = find_normal_form_mismatches("intercept", 120)
    assert mismatches


def test_guard_examples_override_unsound_rule(monkeypatch):
    context = get_context(resolve_assumptions("intercept"))
    inject_rule_bug(monkeypatch)
    assert is_provable(context, *context.compile_chain("H one = 2 one"))
    assert mlr.prove("H one = 2 one", "intercept").verdict == "refuted"


MUTATIONS = [
    (r"\+", "-"), (" - ", " + "), (r"\^-1", ""), (r"\bH\b", "M"), (r"\bM\b", "H"), (r"\bp\b", "n"),
    ("SSE", "SST"), ("SSR", "SSE"), ("betahat", "beta"), ("'", ""), ("= ", "= 2 "), ("X1", "X2"),
    (r"\by\b", "yhat"), (r"\bI\b", "J"), ("/n", ""), ("H0", "H"), (r"\^2", "^3"),
]  # fmt: skip


def iter_mutants(claim, rng):
    sites = [
        (match, replacement)
        for pattern, replacement in MUTATIONS
        for match in re.finditer(pattern, claim)
    ]
    for match, replacement in rng.sample(sites, min(len(sites), 4)):
        yield claim[: match.start()] + replacement + claim[match.end() :]


def test_false_theorem_mutant_is_not_provable():
    false_step_count = 0
    for name, theorem in THEOREMS.items():
        context = get_context(resolve_assumptions(theorem.given))
        example = generate_generic_example(context)
        for text in iter_mutants(theorem.claim, Random(name)):
            with suppress(MalformedError, UndefinedValueError):
                lines = context.compile_chain(text)
                if has_higher_moments(context, lines):
                    continue
                for left, right in pairwise(lines):
                    if not example.is_satisfied(left, right):
                        false_step_count += 1
                        assert not is_provable(context, left, right), text
    assert false_step_count > len(THEOREMS)


def test_example_sizes_satisfy_no_linear_relation():
    size_matrix = np.array([(*config[:4], 1) for config in SMALL_CONFIGS])
    assert np.linalg.matrix_rank(size_matrix) == 5


@pytest.mark.parametrize("assumption_name", ["", "nested", "split", "deletion"])
def test_examples_have_no_intercept_unless_assumed(assumption_name):
    for example in iter_small_examples(get_context(resolve_assumptions(assumption_name))):
        assert example["H"] @ example["one"] != example["one"]


def test_rational_inverse_matches_sympy():
    rng = Random(0)
    for _ in range(40):
        size = rng.randint(1, 4)
        rows = [[rng.randint(-2, 2) for _ in range(size)] for _ in range(size)]
        matrix = RationalMatrix.from_rows(rows)
        if sympy.Matrix(rows).det():
            assert sympy.Matrix(matrix.compute_inverse().get_rows()) == sympy.Matrix(rows).inv()
        else:
            with pytest.raises(SingularMatrixError):
                matrix.compute_inverse()


def test_expectation_matches_enumerated_distribution():
    """Independent errors, uniform on ±1 and ±2, have mean 0, variance 5/2 and 64 outcomes."""
    context = get_context(())
    example = next(iter_small_examples(context))
    symbols = {**example.symbols, "sigma2": RationalMatrix.from_rows([[Fraction(5, 2)]])}
    (tree,) = context.compile_chain("(e'J y) J + y yhat' + ybar H")
    total = None
    for errors in np.array(np.meshgrid(*[[-2, -1, 1, 2]] * 3)).reshape(3, -1).T:
        y = example["X"] @ example["beta"] + RationalMatrix.from_rows(errors[:, None])
        value = Example(context, example.sizes, symbols | {"y": y}).evaluate_node(tree)
        total = value if total is None else total + value
    (scaled_mean,) = context.compile_chain("64 E((e'J y) J + y yhat' + ybar H)")
    assert Example(context, example.sizes, symbols).evaluate_node(scaled_mean) == total


def test_inverse_rules_hold_where_coefficient_is_zero():
    context, proved_count = get_context(resolve_assumptions("nested")), 0
    # Each of p - 1, q - 1, n - 3 and p - q is zero on at least one of these.
    examples = list(islice(iter_small_examples(context), 5))
    for k, A in ("p - 1", "X'X"), ("q - 1", "X'H0 X"), ("n - 3", "X'X"), ("p - q", "X'X"):
        S = f"(I + ({k}) {A})^-1"
        for text in f"{S} {A} = {A} {S}", f"{S} {A} = I - {S}", f"tr({S}) = p + 1":
            left, right = context.compile_chain(text)
            if is_provable(context, left, right):
                proved_count += 1
                assert all(example.is_satisfied(left, right) for example in examples), text
    assert proved_count == 4


def test_inverse_does_not_divide_fact_by_possibly_zero_scalar():
    zero_product = Given(
        "zero_product", "k or Z is 0", symbols={"k": "1 x 1", "Z": "n x n"}, facts=["k Z = 0"]
    )
    context = get_context((zero_product,))
    assert not is_provable(context, *context.compile_chain("(I + p X X')^-1 Z = 0"))
