"""Formatting of numbers and user-supplied names for labels and captions."""

from collections.abc import Iterable

from mlr_teach.messages import format_p_clause


def format_number(value: float, decimals: int = 2, signed: bool = False) -> str:
    """Format a number with thousands separators and a Unicode minus sign.

    Parameters
    ----------
    value : float
        The number to format.
    decimals : int, default 2
        The number of decimal places.
    signed : bool, default False
        If True, prefix a non-negative number with "+".

    Returns
    -------
    str
        The rounded number. A negative number that rounds to zero has no minus sign.

    Examples
    --------
    >>> import mlr_teach as mlr
    >>> mlr.plots.format_number(-1234.567, decimals=1)
    '−1,234.6'
    >>> mlr.plots.format_number(0.5, signed=True)
    '+0.50'
    """
    return f"{value:{'+' if signed else '-'}z,.{decimals}f}".replace("-", "−")


def format_p_label(value: float) -> str:
    """Format a p-value as an equation or an inequality.

    Parameters
    ----------
    value : float
        The p-value.

    Returns
    -------
    str
        "p = " and `value` to three decimal places, or "p < 0.001".

    Examples
    --------
    >>> import mlr_teach as mlr
    >>> mlr.plots.format_p_label(0.0321), mlr.plots.format_p_label(1e-9)
    ('p = 0.032', 'p < 0.001')
    """
    return format_p_clause(value, decimals=3, minimum=0.001)


def truncate_name(name: object, max_length: int = 24) -> str:
    """Return a row or column name on one line, eliding its middle if it exceeds `max_length`."""
    parts = name if isinstance(name, tuple) else (name,)
    text = " ".join(", ".join(map(str, parts)).split()).removesuffix(" 00:00:00")
    if len(text) <= max_length:
        return text
    return f"{text[: max_length // 2]}…{text[1 - max_length // 2 :]}"


def escape_mathtext(text: object) -> str:
    """Escape each "$" in `text` so that matplotlib does not parse it as mathtext."""
    return str(text).replace("$", r"\$")


def format_vector(values: Iterable[float]) -> str:
    """Format `values` as "(1.00, 2.50, 3.00)"."""
    return f"({', '.join(map(format_number, values))})"
