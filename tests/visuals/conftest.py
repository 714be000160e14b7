import numpy as np
import pandas as pd
import pytest

# These need more than the dev extra installs, so they run only when -m names them.
ON_REQUEST = ("browser", "correction")


def pytest_collection_modifyitems(config, items):
    unasked = [name for name in ON_REQUEST if name not in config.option.markexpr]
    left_out = [item for item in items if any(map(item.get_closest_marker, unasked))]
    config.hook.pytest_deselected(items=left_out)
    items[:] = [item for item in items if item not in left_out]


@pytest.fixture
def assay(tmp_path, monkeypatch):
    """assay.csv in the working folder: 90 named samples, with a batch shift on one of five variables."""
    rng = np.random.default_rng(0)
    batch, tissue = np.arange(90) % 3 + 1, rng.choice(["gut", "liver"], 90)
    x = rng.normal(size=(90, 5)) @ rng.normal(size=(5, 5)) + 4 * (tissue == "gut")[:, None]
    x[:, 4] += 2 * batch
    table = pd.DataFrame(x, columns=list("abcde"), index=[f"s{i}" for i in range(90)])
    table = table.assign(batch=batch, tissue=tissue)
    monkeypatch.chdir(tmp_path)
    table.to_csv("assay.csv")
    return table
