"""The notes and labels that accompany results."""

import numpy as np

import mlr_teach as mlr


def test_exp_of_predictions_drops_log_scale_note():
    model = mlr.fit("log(volume) ~ height", mlr.datasets.load("trees"))
    log_predictions = model.predict({"height": 80})
    assert "log(volume)" not in repr(np.exp(log_predictions))
    assert "log(volume)" in repr(log_predictions)


def test_dropped_repr_lists_row_labels():
    model = mlr.fit("bill_depth_mm ~ bill_length_mm", mlr.datasets.load("penguins"))
    assert "[3, 271]" in repr(model.dropped)
