import os

import pytest
from hypothesis import settings

from lmde_core.demo.files import write_demo

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def small_corpus(tmp_path_factory):
    """Eight short simulated sessions. Copy it before changing it."""
    folder = tmp_path_factory.mktemp("corpus") / "small"
    write_demo(folder, sessions=8, seconds=50, seed=1)
    return folder


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter.stats.get("skipped"):
        reporter.write_line("\nUnder CI a skipped test is a failure.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
