"""Limits on the input text, and the operation budget of one proof search."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

MAX_TEXT_LENGTH = 2000
MAX_BRACKET_DEPTH = 20
MAX_TREE_DEPTH = 120
MAX_EXPONENT = 100
MAX_DEGREE = 1000
MAX_DIGITS = 20
MAX_STEPS = 40
MAX_OPERATIONS = 400_000

_remaining_operations: ContextVar[list[int]] = ContextVar("remaining_operations")


class SearchAborted(Exception):
    """The proof search stopped without a proof, which is inconclusive."""


@contextmanager
def limit_operations(max_operations: int = MAX_OPERATIONS) -> Iterator[None]:
    """Set an operation budget. Unlike a timeout, it gives the same verdict on every machine."""
    token = _remaining_operations.set([max_operations])
    try:
        yield
    finally:
        _remaining_operations.reset(token)


def consume_budget(operation_count: int) -> None:
    """Subtract `operation_count` from the budget, and raise SearchAborted if it is exceeded."""
    remaining = _remaining_operations.get()
    remaining[0] -= operation_count
    if remaining[0] < 0:
        raise SearchAborted
