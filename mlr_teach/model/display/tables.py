"""DataFrame and Series subclasses that store full precision and display rounded values."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mlr_teach.messages import format_fixed, format_p_value
from mlr_teach.model.display.document import DisplayMixin, Document, Grid
from mlr_teach.model.display.number_format import (
    format_by_largest,
    format_by_smallest,
    format_by_standard_error,
    format_significant,
    format_statistic,
)

type ColumnFormatter = Callable[[Sequence[float]], list[str]]

EDGE_ROW_COUNT = 5  # rows displayed at each end of a truncated table


def _make_column_formatter(format_value: Callable[..., str], *args: int) -> ColumnFormatter:
    return lambda values: [format_value(value, *args) for value in values]


_DEFAULT_FORMATTER = _make_column_formatter(format_significant)
_COLUMN_FORMATTERS: dict[Hashable, ColumnFormatter] = {
    "p_value": _make_column_formatter(format_p_value),
    "adj_r2": _make_column_formatter(format_fixed, 4),
    **dict.fromkeys(
        ["t", "F", "vif", "cp", "aic", "bic"], _make_column_formatter(format_statistic)
    ),
    **dict.fromkeys(
        ["standardized", "studentized", "dffits"], _make_column_formatter(format_statistic, 3)
    ),
    **dict.fromkeys(["leverage", "cooks_distance"], format_by_largest),
    **dict.fromkeys(["ss", "ms", "sse", "press"], format_by_smallest),
}


class Table(DisplayMixin, pd.DataFrame):
    """A pandas DataFrame that stores full precision and displays rounded values, with notes.

    `Model.coefficients`, `anova`, `predict`, `influence`, `covariance` and `best_subsets` return
    one, and the help of each explains its columns. Every DataFrame operation works, and selected
    rows and columns display the same way. An undefined cell holds NaN and displays as a blank.

    To see more digits, use ``table.round(8)`` or ``pd.DataFrame(table)``. Both return a plain
    DataFrame, which follows the display options of pandas.

    Attributes
    ----------
    attrs : dict
        ``attrs["notes"]``, if present, is the tuple of notes displayed below the table.

    Examples
    --------
    >>> import mlr_teach as mlr
    >>> table = mlr.fit("volume ~ diameter + height", mlr.datasets.load("trees")).coefficients()
    >>> table[["estimate", "se"]]
               estimate     se
    Intercept   -57.988  8.638
    diameter      4.708  0.264
    height        0.339  0.130
    >>> print(f"{table.loc['height', 'estimate']:.6f}")
    0.339251
    """

    @property
    def _constructor(self) -> type[Table]:
        return Table

    def round(self, *args: Any, **kwargs: Any) -> pd.DataFrame:  # type: ignore[override]
        """Round the values and return a plain DataFrame, so that the display does not round again.

        Parameters
        ----------
        *args, **kwargs
            The arguments of `pandas.DataFrame.round`: usually the number of decimal places.

        Returns
        -------
        DataFrame
            The rounded values. The notes are not displayed.

        Examples
        --------
        >>> import mlr_teach as mlr
        >>> table = mlr.fit("volume ~ diameter", mlr.datasets.load("trees")).coefficients()
        >>> table[["estimate", "se"]].round(5)
                   estimate       se
        Intercept -36.94346  3.36514
        diameter    5.06586  0.24738
        """
        return pd.DataFrame(self).round(*args, **kwargs)

    def __array_ufunc__(self, *args: Any, **kwargs: Any) -> Any:
        result = super().__array_ufunc__(*args, **kwargs)  # type: ignore[misc]
        if isinstance(result, Table):  # After np.exp, a note on the scale would be false.
            result.attrs.pop("notes", None)
        return result

    def _build_document(self) -> Document:
        notes = self.attrs.get("notes", ())
        if len(self) <= max(pd.get_option("display.max_rows") or len(self), 2 * EDGE_ROW_COUNT):
            return Document(grid=build_grid(self), notes=notes)
        edge_grid = build_grid(self.take([*range(EDGE_ROW_COUNT), *range(-EDGE_ROW_COUNT, 0)]))
        rows = list(edge_grid.rows)
        rows.insert(1 + EDGE_ROW_COUNT, ["..."] * len(rows[0]))
        grid = Grid(rows, edge_grid.left_aligned_columns)
        return Document(grid=grid, notes=[f"{len(self):,} rows", *notes])


class FormattedSeries(DisplayMixin, pd.Series):
    """A pandas Series that stores full precision and displays as a `Table` of one column."""

    @property
    def _constructor(self) -> type[FormattedSeries]:
        return FormattedSeries

    def round(self, *args: Any, **kwargs: Any) -> pd.Series:
        """Round as `pandas.Series.round` does, and return a plain Series."""
        return pd.Series(self).round(*args, **kwargs)

    def _build_document(self) -> Document:
        return Table(self.to_frame("" if self.name is None else self.name))._build_document()


@lru_cache(maxsize=256)
def _get_cached_index(names: tuple[str, ...]) -> pd.Index:
    return pd.Index(names)


def build_index(names: Sequence[str]) -> pd.Index:
    """Return an Index of `names`, copied from a cache: a new one costs more than a small fit."""
    return _get_cached_index(tuple(names)).copy()


def build_table(
    columns: Mapping[str, ArrayLike], index: pd.Index, notes: Sequence[str] = ()
) -> Table:
    """Build a `Table` from float copies of `columns`."""
    values = np.array(list(columns.values()), dtype=float).T
    table = Table(values, index=index.copy(), columns=build_index(list(columns)), copy=False)
    if notes:
        table.attrs["notes"] = tuple(notes)
    return table


def build_grid(table: pd.DataFrame) -> Grid:
    """Format every cell of `table`, with the format that each column's name selects."""
    estimate_cells = (
        _format_estimate_columns(table) if table.columns.is_unique and len(table) else {}
    )
    columns = [[str(table.index.name or ""), *map(str, table.index)]]
    left_aligned_columns = {0}
    for j, (name, values) in enumerate(table.items(), start=1):
        if name in estimate_cells:
            cells = estimate_cells[name]
        elif values.dtype.kind == "f":
            floats = values.to_numpy(dtype=float, na_value=np.nan).tolist()
            cells = _COLUMN_FORMATTERS.get(name, _DEFAULT_FORMATTER)(floats)
        else:
            cells = [_format_cell(value) for value in values]
            if values.dtype.kind == "O":
                left_aligned_columns.add(j)
        columns.append([str(name), *cells])
    return Grid(list(zip(*columns, strict=True)), frozenset(left_aligned_columns))


def _format_estimate_columns(table: pd.DataFrame) -> dict[Hashable, list[str]]:
    """Format an estimate or prediction column and its interval limits with common decimals."""
    columns = {
        name: table[name].tolist()
        for name in ("estimate", "fit", "se", "lower", "upper")
        if name in table and table[name].dtype == float
    }
    if "estimate" in columns and "se" in columns:
        rows = format_by_standard_error(list(zip(*columns.values(), strict=True)), columns["se"])
        return dict(zip(columns, map(list, zip(*rows, strict=True)), strict=True))
    if "fit" not in columns:
        return {}
    columns.pop("se", None)
    margins = [
        upper - fit for fit, upper in zip(columns["fit"], columns.get("upper", ()), strict=False)
    ]
    values = [value for column in columns.values() for value in column]
    cells = iter(format_by_largest(values, margins))
    return {name: [next(cells) for _ in column] for name, column in columns.items()}


def _format_cell(value: object) -> str:
    """Format a cell of a column that is not of float dtype. A tuple holds term names."""
    if isinstance(value, tuple):
        return " + ".join(map(str, value)) or "(none)"
    return format_significant(value) if isinstance(value, float) else str(value)
