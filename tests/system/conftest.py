import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.support import Study
from tests.system.processes import program, running_servers


@pytest.fixture(scope="session")
def servers():
    with running_servers() as running:
        yield running


@pytest.fixture(params=["embedded", "servers"])
def services(request):
    """The environment for SQLite alone, and for PostgreSQL with Redis."""
    return request.getfixturevalue("servers").fresh() if request.param == "servers" else {}


@pytest.fixture(scope="session")
def archive(small_corpus, tmp_path_factory):
    return shutil.make_archive(tmp_path_factory.mktemp("archive") / "corpus", "zip", small_corpus)


@pytest.fixture(scope="session")
def undisturbed(small_corpus):
    """The scores of the quick spec, computed in this process."""
    return Study(small_corpus).results.model_dump(mode="json")["models"]


@pytest.fixture
def page():
    """A page that fails the test on any script error, or any request to another site."""
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        path = program("chromium", "chromium-browser", "google-chrome")
        page = playwright.chromium.launch(executable_path=path, args=flags).new_context().new_page()
        page.set_default_timeout(120_000)
        problems = []
        local = re.compile(r"http://127\.0\.0\.1:|data:|blob:|file:")
        page.on("pageerror", problems.append)
        page.on("console", lambda m: "Content Security" in m.text and problems.append(m.text))
        page.on("request", lambda request: local.match(request.url) or problems.append(request.url))
        yield page
        assert problems == []
