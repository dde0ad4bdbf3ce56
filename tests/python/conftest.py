import os
import tempfile

import pytest
from support import LAB1, MIRROR

# Hypothesis would otherwise write into the current directory.
hypothesis_files = tempfile.TemporaryDirectory()
os.environ["HYPOTHESIS_STORAGE_DIRECTORY"] = hypothesis_files.name


def pytest_unconfigure():
    hypothesis_files.cleanup()


@pytest.fixture
def runtime(tenon_runtime):
    return tenon_runtime


@pytest.fixture
def plugin(runtime):
    return runtime.load(LAB1)


@pytest.fixture
def counter(runtime, plugin):
    return runtime.create("lab.Counter")


@pytest.fixture
def rig(runtime, plugin):
    return runtime.create("lab.Rig", label="quiet")


@pytest.fixture
def mirror(runtime):
    runtime.load(MIRROR)
    return runtime.create("test.Mirror")
