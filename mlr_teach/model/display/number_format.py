"""Number formats with enough digits to be useful, and too few to expose rounding error."""

import math
from collections.abc import Iterable, Sequence

from mlr_teach.messages import format_fixed

# A value below this multiple of the largest value in the same units is rounding error.
RELATIVE_TOLERANCE = 1e-11
MAX_DIGITS = 9
MAX_DECIMALS = 7


def format_significant(value: float, digits: int = 4) -> str:
    """Format `value` to `digits` significant digits, in scientific notation if it is extreme."""
    if not value or not math.isfinite(value):
        return format_fixed(value, 0)
    if not -4 <= _compute_exponent(value) < MAX_DIGITS:
        return f"{float(f'{value:.{digits + 4}e}'):.{digits - 1}e}"
    return format_fixed(value, _count_decimals(value, digits))


def format_statistic(value: float, decimals: int = 2) -> str:
    """Format `value` with `decimals` decimal places, or by significant digits from 1e6 up."""
    return format_significant(value) if abs(value) >= 1e6 else format_fixed(value, decimals)


def format_by_largest(values: Sequence[float], differences: Iterable[float] = ()) -> list[str]:
    """Format `values` with the decimal places that give the largest four significant digits.

    Use more if needed to give three digits to their range and to each of `differences`.
    """
    magnitudes = _list_magnitudes(values)
    if not magnitudes:
        return [format_fixed(value, 0) for value in values]
    largest, finite_values = max(magnitudes), [value for value in values if math.isfinite(value)]
    decimals = _count_decimals(largest, 4)
    for difference in _list_magnitudes([max(finite_values) - min(finite_values), *differences]):
        if difference > RELATIVE_TOLERANCE * largest:
            decimals = max(decimals, _count_decimals(difference, 3))
    if decimals > MAX_DECIMALS or largest >= 1e15:
        return _format_individually(values)
    return [format_fixed(value, decimals) for value in values]


def format_by_smallest(values: Sequence[float]) -> list[str]:
    """Format `values` with the decimal places that give the smallest four significant digits.

    Format each value separately if the largest would then exceed the digit limits.
    """
    magnitudes = _list_magnitudes(values)
    if not magnitudes:
        return [format_fixed(value, 0) for value in values]
    largest = max(magnitudes)
    smallest = min(value for value in magnitudes if value > RELATIVE_TOLERANCE * largest)
    decimals = _count_decimals(smallest, 4)
    if not _is_within_digit_limits(largest, decimals):
        return _format_individually(values)
    return [format_fixed(value, decimals) for value in values]


def format_by_standard_error(
    rows: Sequence[Sequence[float]], standard_errors: Sequence[float]
) -> list[list[str]]:
    """Format `rows` to the third significant digit of the smallest of `standard_errors`.

    If that exceeds the digit limits, format each row by its own standard error.
    """
    magnitudes = _list_magnitudes(value for row in rows for value in row)
    if all(0 < se < math.inf for se in standard_errors) and magnitudes:
        largest, decimals = max(magnitudes), _count_decimals(min(standard_errors), 3)
        if _is_within_digit_limits(largest, decimals):
            return [[format_fixed(value, decimals) for value in row] for row in rows]
        if len(rows) > 1:
            return [
                format_by_standard_error([row], [se])[0]
                for row, se in zip(rows, standard_errors, strict=True)
            ]
        if decimals <= MAX_DECIMALS and largest < min(1e9 * standard_errors[0], 1e12):
            return [[format_fixed(value, decimals) for value in rows[0]]]
    return [[format_significant(value) for value in row] for row in rows]


def _format_individually(values: Sequence[float]) -> list[str]:
    """Format each value to four significant digits, or as 0 if it is only rounding error."""
    tolerance = RELATIVE_TOLERANCE * max(_list_magnitudes(values), default=0)
    return [format_significant(0 if abs(value) <= tolerance else value) for value in values]


def _is_within_digit_limits(value: float, decimals: int) -> bool:
    return decimals <= MAX_DECIMALS and _compute_exponent(value) + decimals < MAX_DIGITS


def _list_magnitudes(values: Iterable[float]) -> list[float]:
    """Return the absolute values of the finite, nonzero `values`."""
    return [abs(value) for value in values if value and math.isfinite(value)]


def _compute_exponent(value: float) -> int:
    """Return the decimal exponent of `value` after rounding, so that 0.99999999 gives 0."""
    return int(f"{value:.6e}".partition("e")[2])


def _count_decimals(value: float, digits: int) -> int:
    """Return the number of decimal places that gives `value` `digits` significant digits."""
    return max(digits - 1 - _compute_exponent(value), 0)
