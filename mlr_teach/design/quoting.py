"""Backtick quoting of column names in formulas."""

import re
from collections.abc import Iterable

IDENTIFIER_PATTERN = r"[^\W\d][\w.]*"
QUOTED_NAME_PATTERN = r"`(?:\\[\\`]|\\(?![\\`])|[^\\`])*`"


def quote(name: object) -> str:
    """Return a column name in the form that a formula or a hypothesis requires.

    Use it to build a formula from column names that you did not choose. The result always refers
    to exactly that column, whatever characters the name contains.

    Parameters
    ----------
    name : object
        The column name. It is converted with `str`.

    Returns
    -------
    str
        `name` unchanged if it consists of letters, digits, underscores and dots, and starts with
        a letter or an underscore. Otherwise `name` in backticks, with any backtick or backslash
        escaped.

    Examples
    --------
    >>> import mlr_teach as mlr
    >>> from mlr_teach.design import quote
    >>> quote("height"), quote("height (ft)")
    ('height', '`height (ft)`')
    >>> trees = mlr.datasets.load("trees").rename(columns={"height": "height (ft)"})
    >>> mlr.fit(f"volume ~ {quote('height (ft)')}", trees).terms
    ('height (ft)',)
    """
    text = str(name)
    if re.fullmatch(IDENTIFIER_PATTERN, text):
        return text
    return "`" + text.replace("\\", "\\\\").replace("`", "\\`") + "`"


def unquote_name(text: str) -> str:
    """Return the column name that `text` refers to. This is the inverse of `quote`."""
    return re.sub(r"\\([\\`])", r"\1", text[1:-1]) if text.startswith("`") else text


def quote_column_names(formula: str, column_names: Iterable[str]) -> str:
    """Return `formula` with backticks around each of `column_names` that requires them."""
    names = [name for name in column_names if quote(name) != name and name.strip(" 01.~+*:()-")]
    names = sorted((name for name in names if name in formula), key=len, reverse=True)
    if not names:
        return formula
    pattern = rf"{QUOTED_NAME_PATTERN}|(?<![\w.])({'|'.join(map(re.escape, names))})(?![\w.])"
    return re.sub(pattern, lambda match: quote(match[1]) if match[1] else match[0], formula)
