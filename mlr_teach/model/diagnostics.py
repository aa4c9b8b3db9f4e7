"""Influence measures for each row, and variance inflation factors for each term."""

import numpy as np
import pandas as pd

from mlr_teach.core import influence
from mlr_teach.core.collinearity import compute_vif
from mlr_teach.errors import ModelError
from mlr_teach.messages import format_rows
from mlr_teach.model.base import BaseModel
from mlr_teach.model.display.notes import PERFECT_FIT_NOTE, build_leverage_notes
from mlr_teach.model.display.tables import FormattedSeries, Table, build_index, build_table


def build_influence_table(model: BaseModel) -> Table:
    """Tabulate leverage, scaled residuals, Cook's distance and DFFITS for the fitted rows."""
    leverage, column_count = model.leverage, len(model.columns)
    standardized = influence.compute_standardized_residuals(
        model.solution.weighted_residuals, leverage, model.s or np.nan
    )
    studentized = influence.compute_studentized_residuals(standardized, model.df_error)
    columns = {
        "leverage": leverage,
        "standardized": standardized,
        "studentized": studentized,
        "cooks_distance": influence.compute_cooks_distance(standardized, leverage, column_count),
        "dffits": influence.compute_dffits(studentized, leverage),
    }
    row_labels, notes = model.frame.rows, build_leverage_notes(model)
    if model.is_perfect_fit:
        notes.append(PERFECT_FIT_NOTE)
    elif model.df_error == 1:
        notes.append("With 1 error df, leaving a row out leaves none: studentized is undefined.")
    elif (is_infinite := np.isinf(studentized)).any():
        notes.append(
            f"Without {format_rows(row_labels[is_infinite])}, the other rows fit perfectly."
        )
    return build_table(columns, row_labels, notes)


def build_vif_series(model: BaseModel, by: str) -> pd.Series:
    """Compute the VIF of each term or of each column, according to `by`."""
    if by not in ("term", "column"):
        raise ModelError(f'by must be "term" or "column", not {by!r}.')
    groups = dict(model.frame.design.terms)
    if by == "column":
        groups = {model.columns[j]: (j,) for columns in groups.values() for j in columns}
    if (intercept_weights := model.solution.factorization.centering.intercept_weights) is not None:
        intercept_columns = set(np.flatnonzero(intercept_weights).tolist())
        if any(
            intercept_columns & set(group) and not intercept_columns <= set(group)
            for group in groups.values()
        ):
            raise ModelError(
                "Some columns sum to a constant, so after centring they are exactly collinear and "
                "their VIFs are undefined. Fit the model with an intercept in place of one of them."
            )
    values = compute_vif(model.solution, list(groups.values())) if groups else np.empty(0)
    return FormattedSeries(values, index=build_index(list(groups)), name="vif")
