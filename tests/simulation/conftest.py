import pytest

from floorfix.simulation.building import Building
from floorfix.simulation.presets import PRESETS


@pytest.fixture(scope="session")
def building():
    return Building(PRESETS["small"])


@pytest.fixture(scope="session")
def storey(building):
    return building.storey(1)
