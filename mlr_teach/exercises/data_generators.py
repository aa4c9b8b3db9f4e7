"""Generates the simulated data of each problem set.

The true coefficients are drawn per student, as well as the errors, so that students' answers differ
widely. Values are rounded to a realistic precision, which also removes floating-point differences
between machines. Adding, removing or reordering a draw changes every student's data.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.random import RandomState


def generate_delivery_data(rng: RandomState) -> pd.DataFrame:
    """Generate data in which one row has high leverage: a large `distance` for its `parcels`."""
    n = 24
    parcels = rng.randint(8, 31, n)
    distance = (4 + 0.3 * parcels + rng.uniform(-3, 3, n)).round(1)
    distance[rng.randint(n)] += rng.randint(18, 25)
    stairs = rng.randint(0, 21, n)
    intercept, parcels_slope, distance_slope, stairs_slope = rng.uniform(
        [8, 1.5, 2.5, 0.6], [20, 3, 4.5, 1.4]
    )
    mean = intercept + parcels_slope * parcels + distance_slope * distance + stairs_slope * stairs
    minutes = rng.normal(mean, rng.uniform(3, 6))
    columns = {"parcels": parcels, "distance": distance, "stairs": stairs, "minutes": minutes}
    return pd.DataFrame(columns).round(1)


def generate_barley_data(rng: RandomState) -> pd.DataFrame:
    """Generate data in which the slope of `fertiliser` changes sign when `soil` is held fixed.

    `soil` is a confounder: fields with poor soil receive more fertiliser.
    """
    n = 60
    soil = rng.uniform(20, 80, n).round()
    fertiliser = (200 - 1.6 * soil + rng.normal(0, 14, n)).round()
    fertiliser_slope, soil_slope = rng.uniform([0.014, 0.075], [0.022, 0.1])
    mean = fertiliser_slope * fertiliser + soil_slope * soil
    harvest = rng.normal(mean, rng.uniform(0.2, 0.3))
    return pd.DataFrame({"fertiliser": fertiliser, "soil": soil, "harvest": harvest.round(2)})


def generate_van_data(rng: RandomState) -> pd.DataFrame:
    """Generate data in which `load` and `stops` are collinear and have small coefficients.

    The decisions of the hypothesis tests therefore vary between students.
    """
    n = 30
    distance = rng.uniform(30, 160, n).round()
    climb = rng.uniform(50, 900, n).round()
    load = rng.uniform(100, 800, n).round()
    stops = (load / 20 + rng.uniform(-3, 3, n)).round()
    distance_slope, climb_slope, load_slope = rng.uniform(
        [0.19, 0.003, 0.001], [0.24, 0.007, 0.003]
    )
    mean = 1 + distance_slope * distance + climb_slope * climb + load_slope * load + 0.04 * stops
    energy = rng.normal(mean, rng.uniform(1, 1.8)).round(1)
    columns = {"distance": distance, "climb": climb, "load": load, "stops": stops, "energy": energy}
    return pd.DataFrame(columns)


def generate_rent_data(rng: RandomState) -> pd.DataFrame:
    """Generate data in which `district` is confounded with `area` and interacts with it.

    Central flats are smaller and more expensive, and their rent increases faster with area.
    """
    district = np.repeat(["centre", "harbour", "suburb"], 25)
    area = (np.repeat([42, 60, 80], 25) * np.exp(rng.uniform(-0.5, 0.5, 75))).round()
    rent_at_area_60 = np.repeat(rng.uniform([1250, 1000, 780], [1450, 1150, 900]), 25)
    elasticity = np.repeat(rng.uniform([0.85, 0.6, 0.4], [1, 0.8, 0.55]), 25)
    rent = (rent_at_area_60 * (area / 60) ** elasticity * np.exp(rng.normal(0, 0.07, 75))).round()
    flats = pd.DataFrame({"district": district, "area": area, "rent": rent})
    return flats.iloc[rng.permutation(75)].reset_index(drop=True)


def generate_hotel_data(rng: RandomState) -> pd.DataFrame:
    """Generate data with collinearity, heteroscedasticity and one influential outlier.

    `rooms` and `guests` are collinear, the error standard deviation is proportional to `guests`,
    and `water` is divided by 10 for one of the five largest hotels.
    """
    n = 80
    rooms = (20 * 12 ** rng.uniform(0, 1, n)).round()
    guests = (rooms * rng.uniform(1.05, 1.45, n)).round()
    garden = rng.uniform(0, 30, n).round()
    age = rng.randint(2, 60, n)
    floors = rng.randint(2, 10, n)
    guests_slope, garden_slope = rng.uniform([0.2, 0.2], [0.35, 0.45])
    mean = 3 + 0.03 * rooms + guests_slope * guests + garden_slope * garden
    water = rng.normal(mean, rng.uniform(0.025, 0.035) * guests)
    water[np.argsort(rooms, kind="stable")[-rng.randint(1, 6)]] /= 10
    columns = {"rooms": rooms, "guests": guests, "garden": garden, "age": age, "floors": floors}
    return pd.DataFrame({**columns, "water": water.round(1)})


DATA_GENERATORS: dict[str, Callable[[RandomState], pd.DataFrame]] = {
    "ps1": generate_delivery_data,
    "ps2": generate_barley_data,
    "ps3": generate_van_data,
    "ps4": generate_rent_data,
    "ps5": generate_hotel_data,
}
