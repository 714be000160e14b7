import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def saved(tmp_path):
    """Save text or bytes exactly as given."""

    def save(content, name="table.csv", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save


@pytest.fixture
def data():
    """Correlated, with distinct eigenvalues, means away from zero, and every bit of each float in use."""
    rng = np.random.default_rng(7)
    values = rng.normal(size=(30, 4)) @ rng.normal(size=(4, 4)) * [1, 20, 0.3, 5] + [3, 100, -1, 40]
    return pd.DataFrame(values, index=[f"s{i}" for i in range(30)], columns=["logP", "mass", "charge", "area"])
