"""Results and their replay in the browser, on the installation that release 0.1.0 left."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.stored_results import RELEASED_DATA
from tests.system.processes import Site

LONG = "Wolfeschlegelsteinhausenbergerdorff" * 3
PHONE = {"width": 390, "height": 800}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("reading"), workers=1)
    shutil.unpack_archive(RELEASED_DATA, site.data)
    with site:
        with closing(sqlite3.connect(site.data / "lmde.sqlite3")) as database, database:
            for table in ("teams_project", "datasets_dataset", "experiments_experiment"):
                database.execute(f"UPDATE {table} SET name = ?", [LONG])
            database.execute("UPDATE experiments_experiment SET tags = ?", [f",{LONG[:40]},"])
            database.execute("UPDATE teams_user SET username = ? || id", [LONG])
        yield site


def test_a_result_is_read_and_replayed(page, site):
    page.goto(site.link)
    check_the_result(page, f"{site.url}/experiments/1/")
    page.route("**/{plots,plotly.min}.js", lambda route: route.fulfill(body=""))  # they are slow
    check_the_replay(page, f"{site.url}/experiments/1/timeline/")
    check_narrow_pages(page, site.url)
    check_ended_timelines(page, site.url)


def check_the_result(page, url):
    page.goto(url)
    assert page.evaluate("document.body.scrollHeight") < 4000
    menu, rows = (
        page.get_by_label("On this page"),
        page.get_by_label("Scores by listener", exact=True),
    )
    expect(rows).to_be_hidden()
    menu.get_by_text("Listeners").click()
    expect(rows).to_be_in_viewport()
    assert rows.evaluate("box => getComputedStyle(box).maxHeight") == "none"
    menu.get_by_text("Experts").click()
    expect(page.locator("#path-prosody .legend")).to_be_visible()
    menu.get_by_text("Key").click()
    expect(page.locator(".key dt").first).to_be_in_viewport()


def check_the_replay(page, url):
    page.goto(url)
    slider, sessions = page.get_by_label("Expressiveness"), page.get_by_label("Tested session")
    expect(page.locator("#outcome")).to_contain_text("hits")
    place, first = slider.bounding_box(), sessions.input_value()
    for position, shown in [("-2", "× 0.25"), ("2", "× 4.00"), ("0", "× 1.00")]:
        slider.fill(position)
        expect(page.locator("#factor")).to_have_text(shown)
        assert slider.bounding_box() == place
    outcome = page.locator("#outcome").inner_text()
    with page.expect_navigation():
        sessions.select_option(index=2)
    assert sessions.input_value() != first
    page.go_back()
    expect(page.locator("#outcome")).to_have_text(outcome)
    expect(sessions).to_have_value(first)


def check_narrow_pages(page, url):
    page.set_viewport_size(PHONE)
    paths = [
        "", "account/", "queue/", "projects/1/", "projects/1/team/", "projects/1/compare/?e=1&e=9",
        "datasets/1/", "datasets/1/files/", "datasets/1/mapping/", "datasets/1/run/",
        "datasets/1/session/", "datasets/1/uploads/", "people/", "status/",
        "experiments/1/", "experiments/1/timeline/", "experiments/1/apply/", "experiments/1/share/",
    ]  # fmt: skip
    widths = {}
    for path in paths:
        assert page.goto(f"{url}/{path}").ok
        page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
        widths[path] = page.evaluate("document.documentElement.scrollWidth")
    assert widths == dict.fromkeys(paths, PHONE["width"])


def check_ended_timelines(page, url):
    page.route("**/timeline/?*rows*", lambda route: route.fulfill(status=404))
    page.goto(f"{url}/experiments/1/timeline/")
    expect(page.locator(".timeline .notes")).to_contain_text(
        "deleted, or you no longer have access"
    )

    page.route("**/rows/?*extracted*", lambda route: route.fulfill(status=202))
    page.goto(f"{url}/datasets/1/session/")
    expect(page.locator(".timeline .status")).to_contain_text("extracting")
    page.context.clear_cookies()
    page.unroute("**/rows/?*extracted*")
    expect(page.locator(".timeline .notes")).to_contain_text("no longer signed in")
    expect(page.locator(".timeline .status")).to_be_empty()
