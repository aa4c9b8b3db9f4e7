"""Size limits on formulas and design matrices, checked before memory is allocated."""

from mlr_teach.errors import ModelError

MAX_FORMULA_LENGTH = 50_000
MAX_EXPRESSION_DEPTH = 50
MAX_TERM_PRODUCTS = 50_000
MAX_POLYNOMIAL_DEGREE = 30
MAX_LEVELS = 500
MAX_CATEGORICALS_PER_TERM = 8
MAX_COLUMNS = 2_000
MAX_CELLS = 250_000_000


def check_design_size(row_count: int, column_count: int) -> None:
    """Raise ModelError if a design matrix of this shape exceeds MAX_COLUMNS or MAX_CELLS."""
    if column_count > MAX_COLUMNS:
        raise ModelError(
            f"The design matrix would have at least {column_count:,} columns, and the limit is "
            f"{MAX_COLUMNS:,}. Use fewer terms, or categorical predictors with fewer levels."
        )
    if row_count * column_count > MAX_CELLS:
        raise ModelError(
            f"The design matrix would have {row_count:,} rows and {column_count:,} columns, and "
            f"the limit is {MAX_CELLS:,} cells. Use fewer terms, or a sample of the rows."
        )
