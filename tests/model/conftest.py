from pathlib import Path

import pandas as pd
import pytest

import mlr_teach as mlr


@pytest.fixture
def data():
    """48 simulated rows, written by r/oracle.R.

    x, z and w are numeric, g and h categorical, and site holds integer codes. x_missing and
    g_missing have missing values, and w0 is w with two zeros.
    """
    return pd.read_csv(Path(__file__).with_name("r") / "data.csv")


@pytest.fixture
def model(data):
    return mlr.fit("y ~ x + g", data)
