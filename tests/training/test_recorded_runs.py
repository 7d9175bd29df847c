"""With a fixed seed, a short run has the losses that it had. They feel every draw, mask and feature."""

import re

import numpy as np
import pytest
from recorded.compare import expect_recorded

from refparse.models.model import load_model

RUNS = [
    "--system ch --tags predicted",
    "--system ch-global --preset best --tags predicted",
    "--system yamada --arc-check",
    "--system nivre",
    "--system n-phase",
]


@pytest.mark.slow
@pytest.mark.parametrize("flags", RUNS)
def test_losses_and_svm_weights(train, tmp_path, flags):
    assert train("--epochs=2", *flags.split()) == 0
    log = (tmp_path / "model" / "train.log").read_text("utf-8")
    found = {name: float(loss) for name, loss in re.findall(r"^(.* epoch \S+): loss ([-\d.]+)", log, re.M)}
    assert found
    for name, trained in load_model(tmp_path / "model").networks.items():
        if "table" in trained.weights:
            for array, values in trained.weights.items():
                by_place = 2 + np.sin(np.arange(values.size))  # so that it shows if classes change places
                found[f"{name}/{array}"] = round(float(np.abs(values) @ by_place), 3)
                found[f"{name}/{array}, signed"] = round(float(values @ by_place), 3)
    expect_recorded("training-runs", flags, found, rel=1e-4, abs=0.0025)
