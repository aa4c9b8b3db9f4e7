"""Formatting and escaping of text for messages, captions and notebook output."""

import math
import re
from collections.abc import Iterable
from difflib import get_close_matches
from html import escape

MIN_P_VALUE = 1e-16


def pluralize(noun: str, count: int) -> str:
    """Return `noun` with a plural "s" unless `count` is 1."""
    return noun if count == 1 else f"{noun}s"


def format_count(count: int, noun: str) -> str:
    """Return `count` followed by `noun`, as in "1 row" or "1,200 rows"."""
    return f"{count:,} {pluralize(noun, count)}"


def format_list(items: Iterable[object], quote_char: str = "`", max_items: int = 12) -> str:
    """Join `items` as "`a`, `b` and `c`". Items beyond `max_items` are replaced by their count."""
    texts = [f"{quote_char}{item}{quote_char}" for item in items]
    if len(texts) > max_items:
        texts = [*texts[:max_items], f"{len(texts) - max_items:,} more"]
    return " and ".join([", ".join(texts[:-1]), texts[-1]]) if len(texts) > 1 else "".join(texts)


def format_rows(row_labels: Iterable[object]) -> str:
    """Return "row 3" or "rows 3, 7 and 9", with at most five labels."""
    labels = list(row_labels)
    return f"{pluralize('row', len(labels))} {format_list(labels, quote_char='', max_items=5)}"


def format_suggestion(name: str, candidates: Iterable[str]) -> str:
    """Return " Did you mean `x`?" for the candidate closest to `name`, or "" if none is close."""
    by_folded_name = {candidate.casefold(): candidate for candidate in candidates}
    matches = get_close_matches(name.casefold(), by_folded_name, n=1)
    return f" Did you mean `{by_folded_name[matches[0]]}`?" if matches else ""


def format_fixed(value: float, decimals: int) -> str:
    """Format `value` with `decimals` decimal places: "" for NaN, and never a negative zero."""
    # Rounding twice keeps floating-point error from deciding a tie such as 0.125.
    return "" if math.isnan(value) else f"{round(value, decimals + 5):z.{decimals}f}"


def format_p_value(p_value: float, decimals: int = 4, minimum: float = MIN_P_VALUE) -> str:
    """Format `p_value` as "0.0321", as "3.2e-05" if it is small, or as "<1e-16" below `minimum`."""
    if p_value < minimum:
        return f"<{minimum:g}"
    return f"{p_value:.1e}" if p_value < 0.00095 else format_fixed(p_value, decimals)


def format_p_clause(p_value: float, decimals: int = 4, minimum: float = MIN_P_VALUE) -> str:
    """Return "p = 0.0321", or "p < 1e-16" if `p_value` is below `minimum`."""
    text = format_p_value(p_value, decimals, minimum)
    return f"p < {text[1:]}" if p_value < minimum else f"p = {text}"


def escape_html(text: str) -> str:
    """Escape `text` so that neither HTML nor MathJax interprets any part of it."""
    return _escape_math_delimiters(escape(text))


def escape_markdown(text: str) -> str:
    """Escape `text`, on one line, so that Markdown, HTML and MathJax interpret none of it."""
    single_line = re.sub(r"\s+", " ", text)
    return _escape_math_delimiters(re.sub(r"[&<>*_`\[\]#|~]", _to_entity, single_line))


def _escape_math_delimiters(html: str) -> str:
    # Some viewers drop the classes that disable MathJax, but none parses math across elements.
    return re.sub(r"[$\\]", lambda match: f"<span>{_to_entity(match)}</span>", html)


def _to_entity(match: re.Match[str]) -> str:
    return f"&#{ord(match[0])};"
