"""The imports are late, since the process that only hands out the tests needs none of them."""

import os
from importlib import import_module

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_collection():
    import_module("tests.environment")


def pytest_collection_finish():
    from tests.overhead import cut_overhead

    cut_overhead()


@pytest.fixture(scope="session", autouse=True)
def kernels(request, tmp_path_factory):
    """Where a test will need all kernels anyway, no two workers compile the same ones."""
    needs_all = any(item.get_closest_marker("all_kernels") for item in request.session.items)
    if needs_all and "PYTEST_XDIST_WORKER" in os.environ:
        from tests.overhead import compile_a_share

        compile_a_share(tmp_path_factory.getbasetemp().parent)


@pytest.fixture
def brief_searches():
    from tests.brief import searching_briefly

    with searching_briefly():
        yield
