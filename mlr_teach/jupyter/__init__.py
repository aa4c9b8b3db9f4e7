"""Jupyter integration: the save hook, lecture mode, export, and their configuration."""

from pathlib import Path

# Directories for JUPYTER_CONFIG_PATH: the settings of `mlr-teach`, and those of its lecture mode.
LAB_CONFIG_DIRECTORY = Path(__file__).with_name("config") / "lab"
LECTURE_CONFIG_DIRECTORY = Path(__file__).with_name("config") / "lecture"
