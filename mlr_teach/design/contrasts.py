"""Hypothesis matrices for whole terms, invariant to the coding of categorical predictors."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from mlr_teach.core.arrays import FloatArray
from mlr_teach.design.matrix import Block, FormulaDesign
from mlr_teach.design.model_frame import ColumnLayout


def build_selection_matrix(design: ColumnLayout, terms: list[str]) -> FloatArray:
    """Return the C for which Cβ = 0 sets every coefficient of `terms` to 0."""
    column_indices = [j for term in terms for j in design.terms[term]]
    C = np.zeros((len(column_indices), len(design.columns)))
    C[np.arange(len(column_indices)), column_indices] = 1
    return C


def build_omission_matrix(design: ColumnLayout, terms: list[str]) -> FloatArray:
    """Return the C for which Cβ = 0 gives the model of the formula without `terms`.

    This can differ from dropping their columns. In x:g + x:h, the columns of x:g also span the
    main effect of x, which x:h spans if x:g is omitted.
    """
    if not (isinstance(design, FormulaDesign) and terms):
        return build_selection_matrix(design, terms)
    omitted_terms = {design.term_variables[term] for term in terms}
    retained_effects: set[Block] = set()
    omitted_effects: set[Block] = set()
    for term, blocks in zip(design.term_indices, design.blocks, strict=True):
        if frozenset(term) in omitted_terms:
            omitted_effects.update(*(_expand_effects(design, block) for block in blocks))
        else:
            retained_effects |= _expand_effects(design, tuple((index, False) for index in term))
    if retained_effects.isdisjoint(omitted_effects):
        return build_selection_matrix(design, terms)
    return _build_effect_matrix(design, sorted(omitted_effects - retained_effects))


def _expand_effects(design: FormulaDesign, block: Block) -> set[Block]:
    """Return the effects that `block` spans, excluding the intercept.

    A full set of indicators for g spans both the intercept and the main effect of g.
    """
    alternatives = [
        [(index, True), None]
        if design.variables[index].category and not reduced
        else [(index, reduced)]
        for index, reduced in block
    ]
    return {tuple(filter(None, factors)) for factors in product(*alternatives)} - {()}


def build_type3_matrix(design: ColumnLayout, term: str) -> FloatArray:
    """Return the C of the type III hypothesis for `term`.

    Cβ = 0 states that `term` has no effect, averaged over the levels of the other categorical
    predictors. Under sum coding this is equivalent to dropping the columns of `term`.
    """
    if not (isinstance(design, FormulaDesign) and _has_shared_variable(design, term)):
        return build_selection_matrix(design, [term])
    blocks = design.blocks[design.term_indices.index(tuple(sorted(design.term_variables[term])))]
    return _build_effect_matrix(design, blocks)


def _build_effect_matrix(design: FormulaDesign, effects: Sequence[Block]) -> FloatArray:
    """Return the C for which Cβ holds the contrasts of `effects`."""
    blocks = [block for term_blocks in design.blocks for block in term_blocks]
    return np.block(
        [[_compute_contribution(design, effect, block) for block in blocks] for effect in effects]
    )


def _has_shared_variable(design: FormulaDesign, term: str) -> bool:
    """Return True if a variable of `term` also occurs in another term."""
    variable_indices = design.term_variables[term]
    return sum(not variable_indices.isdisjoint(other) for other in design.term_indices) > 1


def _compute_contribution(design: FormulaDesign, effect: Block, block: Block) -> FloatArray:
    """Return the matrix that maps the coefficients of `block` to their contribution to `effect`."""
    effect_factors, block_factors = dict(effect), dict(block)
    contribution: FloatArray = np.ones((1, 1))
    for index in sorted(effect_factors.keys() | block_factors.keys(), reverse=True):
        variable = design.variables[index]
        if index not in block_factors and (effect_factors[index] or not variable.category):
            break
        if index not in effect_factors and not variable.category:
            break
        coding = np.ones((variable.width, 1))
        if index in block_factors:
            coding = variable.get_coding_matrix(block_factors[index])
        if index not in effect_factors:
            coding = coding.mean(axis=0, keepdims=True)
        elif effect_factors[index] and variable.category:
            coding = np.diff(coding, axis=0)
        contribution = np.kron(contribution, coding).astype(float)
    else:
        return contribution
    return np.zeros((design.get_block_width(effect), design.get_block_width(block)))
