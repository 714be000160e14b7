import os
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, settings
from threadpoolctl import threadpool_limits

from pcaparity.bridge.connect import connect
from pcaparity.cli import main

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# These need more than the dev extra installs, so they run only when -m names them.
ON_REQUEST = ("browser", "correction")
THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")


@dataclass(frozen=True)
class Run:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run the command line in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Run(stopped.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def r():
    """The newest private R."""
    return connect("4.5")


@pytest.fixture(scope="session")
def r_packages():
    """A private R with the packages whose conventions pcaparity knows."""
    return connect("4.5", ["r-factominer", "r-ade4", "r-vegan", "r-psych", "r-ggfortify", "r-irlba"])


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


@pytest.fixture(scope="module", autouse=True)
def threads(request):
    """The code that these folders test shares its work among as many threads as BLAS may use."""
    if request.path.parent.name not in ("comparison", "numerics", "stats"):
        yield
        return
    with pytest.MonkeyPatch.context() as patch, threadpool_limits(2):
        for name in THREAD_SETTINGS:
            patch.setenv(name, "2")
        yield


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes():
    """xdist already fills the cores, and a BLAS thread that waits for one keeps another busy."""
    for name in THREAD_SETTINGS:
        os.environ.setdefault(name, "1")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if {"r", "r_packages"}.intersection(getattr(item, "fixturenames", ())):
            item.add_marker(pytest.mark.live)
    unasked = [name for name in ON_REQUEST if name not in config.option.markexpr]
    left_out = [item for item in items if any(map(item.get_closest_marker, unasked))]
    config.hook.pytest_deselected(items=left_out)
    items[:] = [item for item in items if item not in left_out]
