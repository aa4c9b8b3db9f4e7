"""The lessons' static figures, defined in `mlr_teach.lessons` to keep plotting out of notebooks."""

from collections.abc import Callable

from mlr_teach.lessons.registry import collect_functions, get_function
from mlr_teach.plots import Picture


def catalog() -> dict[str, Callable[..., Picture]]:
    """Return every static figure of the course, in course order.

    Returns
    -------
    dict of str to callable
        Maps each name to the function that renders the figure, which is also `mlr.figures.NAME`.

    Examples
    --------
    >>> import mlr_teach as mlr
    >>> list(mlr.figures.catalog())[:2]
    ['timber_by_size', 'where_the_intercept_lives']
    """
    return collect_functions("figures")


def __getattr__(name: str) -> Callable[..., Picture]:
    return get_function("figures", name)


def __dir__() -> list[str]:
    return ["catalog", *catalog()]
