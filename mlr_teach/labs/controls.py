"""Labelled widgets of a common width, which align in a grid and wrap in a narrow window."""

from collections.abc import Mapping, Sequence
from decimal import Decimal

import ipywidgets as widgets

CONTROL_LAYOUT = {"width": "370px", "max_width": "98%"}


def build_control_kwargs(label: str) -> dict[str, object]:
    """Return the keyword arguments that label a widget and size it for the grid of controls."""
    return {
        "description": label,
        "tooltip": label,
        "style": {"description_width": "140px"},
        "layout": CONTROL_LAYOUT,
    }


def build_text_input(label: str, placeholder: str) -> widgets.Text:
    """Return a text input whose value changes on Enter or when it loses focus."""
    return widgets.Text(
        placeholder=placeholder, continuous_update=False, **build_control_kwargs(label)
    )


def slider(
    label: str, low: float, high: float, value: float, step: float = 1
) -> widgets.IntSlider | widgets.FloatSlider:
    """Create a slider over evenly spaced numbers.

    Parameters
    ----------
    label : str
        The text beside the slider.
    low, high : float
        The minimum and maximum values.
    value : float
        The initial value.
    step : int or float, default 1
        The increment. The slider has integer values if `step` is an int and `low`, `high` and
        `value` are whole numbers, and float values otherwise.

    Returns
    -------
    ipywidgets.IntSlider or ipywidgets.FloatSlider
        A widget for the `controls` of a `Lab`.

    Examples
    --------
    >>> import mlr_teach as mlr
    >>> sigma = mlr.labs.slider("σ", 0, 4, 2, step=0.25)
    >>> sigma.value, sigma.readout_format
    (2.0, '.2f')
    """
    kwargs = {"min": low, "max": high, "value": value, "step": step, **build_control_kwargs(label)}
    fractional_values = [number for number in (low, high, value) if number % 1]
    if isinstance(step, int) and not fractional_values:
        return widgets.IntSlider(**kwargs)
    displayed_values = fractional_values if isinstance(step, int) else [step]
    decimals = max(0, *(-int(Decimal(str(x)).as_tuple().exponent) for x in displayed_values))
    return widgets.FloatSlider(readout_format=f".{decimals}f", **kwargs)


def steps[T](
    label: str, values: Sequence[T] | Mapping[str, T], value: T
) -> widgets.SelectionSlider:
    """Create a slider over a list of values, which need not be evenly spaced.

    Parameters
    ----------
    label : str
        The text beside the slider.
    values : sequence or mapping
        The values in order, or a mapping from displayed text to value.
    value : object
        The initial value, which must be one of the values.

    Returns
    -------
    ipywidgets.SelectionSlider
        A widget for the `controls` of a `Lab`.

    Examples
    --------
    >>> import mlr_teach as mlr
    >>> sample_size = mlr.labs.steps("Sample size", [5, 10, 30, 100], 30)
    >>> sample_size.value, sample_size.index
    (30, 2)
    """
    return widgets.SelectionSlider(options=values, value=value, **build_control_kwargs(label))


def choice(label: str, options: Sequence[object] | Mapping[str, object]) -> widgets.Dropdown:
    """Create a dropdown menu with its first option selected.

    Parameters
    ----------
    label : str
        The text beside the menu.
    options : sequence or mapping
        The values in order, or a mapping from displayed text to value.

    Returns
    -------
    ipywidgets.Dropdown
        A widget for the `controls` of a `Lab`.

    Examples
    --------
    >>> import mlr_teach as mlr
    >>> mlr.labs.choice("Confidence level", {"95%": 0.95, "99%": 0.99}).value
    0.95
    """
    return widgets.Dropdown(options=options, **build_control_kwargs(label))


def switch(label: str, value: bool = False) -> widgets.Checkbox:
    """Create a checkbox.

    Parameters
    ----------
    label : str
        The text beside the checkbox.
    value : bool, default False
        Whether it is initially checked.

    Returns
    -------
    ipywidgets.Checkbox
        A widget for the `controls` of a `Lab`.

    Examples
    --------
    >>> import mlr_teach as mlr
    >>> mlr.labs.switch("Include an intercept", True).value
    True
    """
    return widgets.Checkbox(value=value, **build_control_kwargs(label))


def camera(turn: int = 30, tilt: int = 20) -> dict[str, widgets.Widget]:
    """Create the two sliders for the camera angles of a `Scene`.

    Parameters
    ----------
    turn : int, default 30
        The initial azimuth in degrees, from -180 to 180.
    tilt : int, default 20
        The initial elevation in degrees, from -10 to 60.

    Returns
    -------
    dict of str to ipywidgets.IntSlider
        The sliders "turn" and "tilt", to merge into the `controls` of a `Lab`. Its `draw` function
        passes their values to `Scene.set_camera`.

    Examples
    --------
    >>> import mlr_teach as mlr
    >>> {name: control.value for name, control in mlr.labs.camera(turn=-20).items()}
    {'turn': -20, 'tilt': 20}
    """
    return {
        "turn": slider("Turn the view (°)", -180, 180, turn, 5),
        "tilt": slider("Raise the view (°)", -10, 60, tilt, 5),
    }
