from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

from pcaparity.bridge.connect import connect
from pcaparity.cli import main

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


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
    return connect("4.5", ["r-factominer", "r-ade4", "r-vegan", "r-psych", "r-ggfortify"])


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"r", "r_packages"}.intersection(getattr(item, "fixturenames", ())):
            item.add_marker(pytest.mark.live)
