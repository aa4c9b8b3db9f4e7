"""The bundled data sets that the lessons use, with their units, sources and terms of use."""

import re
import textwrap
import tomllib
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from html import escape
from pathlib import Path
from typing import TypedDict

import pandas as pd

from mlr_teach.errors import ModelError

_DATA_DIRECTORY = Path(__file__).with_name("data")


class _Metadata(TypedDict):
    """One table of descriptions.toml."""

    title: str
    observation_unit: str
    columns: dict[str, str]
    notes: str
    source: str
    provenance: str
    terms: str


@dataclass(frozen=True, repr=False)
class Description:
    """The documentation of a bundled data set, as returned by `describe`.

    Attributes
    ----------
    name : str
        The name to pass to `load`.
    title : str
        The subject of the data.
    row_count : int
        The number of observations.
    observation_unit : str
        What one row represents.
    columns : dict of str to str
        The meaning and units of each column, by name.
    notes : str
        Caveats, such as missing values or categories coded as integers.
    source : str
        The original source of the data.
    provenance : str
        Where the bundled copy was obtained.
    terms : str
        The terms of use.

    Examples
    --------
    >>> import mlr_teach as mlr
    >>> description = mlr.datasets.describe("trees")
    >>> description.title, description.row_count
    ('Timber in black cherry trees', 31)
    """

    name: str
    title: str
    row_count: int
    observation_unit: str
    columns: dict[str, str]
    notes: str
    source: str
    provenance: str
    terms: str

    def _format_size(self) -> str:
        return f"{self.row_count:,} rows. Each is {self.observation_unit}."

    def _get_attribution(self) -> dict[str, str]:
        return {"Source": self.source, "Copy used": self.provenance, "Terms": self.terms}

    def __repr__(self) -> str:
        width = max(map(len, self.columns))
        column_lines = [f"  {name:<{width}}  {meaning}" for name, meaning in self.columns.items()]
        attribution = [
            textwrap.fill(f"{label}: {text}", 88) for label, text in self._get_attribution().items()
        ]
        heading = [f"{self.name}: {self.title}", self._format_size()]
        notes = textwrap.fill(self.notes, 88)
        return "\n".join([*heading, "", *column_lines, "", notes, "", *attribution])

    def _repr_html_(self) -> str:
        style = 'style="text-align:left"'
        table_rows = "".join(
            f"<tr><td {style}><code>{name}</code></td><td {style}>{_format_html(meaning)}</td></tr>"
            for name, meaning in self.columns.items()
        )
        attribution = "<br>".join(
            f"<b>{label}:</b> {_format_html(text)}"
            for label, text in self._get_attribution().items()
        )
        return (
            f'<div style="max-width:46em"><p><b>{_format_html(self.title)}</b> '
            f"(<code>{self.name}</code>)<br>{_format_html(self._format_size())}</p>"
            f'<table style="margin-left:0;table-layout:auto"><thead><tr><th {style}>Column</th>'
            f"<th {style}>Meaning</th></tr></thead><tbody>{table_rows}</tbody></table>"
            f'<p>{_format_html(self.notes)}</p><p style="font-size:90%">{attribution}</p></div>'
        )


def names() -> list[str]:
    """Return the names of the bundled data sets.

    Returns
    -------
    list of str
        The names that `load` and `describe` accept, in alphabetical order.

    Examples
    --------
    >>> import mlr_teach as mlr
    >>> mlr.datasets.names()[:3]
    ['auto', 'cement', 'concrete']
    """
    return sorted(_load_metadata())


def load(name: str) -> pd.DataFrame:
    """Load a bundled data set.

    Parameters
    ----------
    name : str
        One of `names()`, such as "trees". To read a file of your own, use `mlr.read_table`.

    Returns
    -------
    pandas.DataFrame
        A new copy of the data, with one row per observation. `describe(name)` gives the meaning
        and units of each column.

    Raises
    ------
    ModelError
        If no data set is named `name`.

    Examples
    --------
    >>> import mlr_teach as mlr
    >>> mlr.datasets.load("trees").head(2)
       diameter  height  volume
    0       8.3      70    10.3
    1       8.6      65    10.3
    """
    if name not in names():
        raise ModelError(
            f"There is no data set named {name!r}. Choose from {', '.join(names())}, "
            "or use read_table for a file of your own."
        )
    return pd.read_csv(_DATA_DIRECTORY / f"{name}.csv")


def describe(name: str) -> Description:
    """Return the documentation of a bundled data set.

    Parameters
    ----------
    name : str
        One of `names()`, such as "trees".

    Returns
    -------
    Description
        What one row represents, the meaning and units of each column, the source and the terms of
        use. A notebook displays it as a table.

    Raises
    ------
    ModelError
        If no data set is named `name`.

    Examples
    --------
    >>> import mlr_teach as mlr
    >>> list(mlr.datasets.describe("trees").columns)
    ['diameter', 'height', 'volume']
    """
    row_count = len(load(name))
    return Description(name=name, row_count=row_count, **deepcopy(_load_metadata()[name]))


@cache
def _load_metadata() -> dict[str, _Metadata]:
    return tomllib.loads((_DATA_DIRECTORY / "descriptions.toml").read_text(encoding="utf-8"))


def _format_html(text: str) -> str:
    """Escape `text` and convert its backtick spans to <code> elements."""
    return re.sub(r"`(.+?)`", r"<code>\1</code>", escape(text))
