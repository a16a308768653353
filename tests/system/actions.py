"""What a user does in the browser."""

import json
from pathlib import Path

from tests.support import QUICK


def upload(page, site, files):
    page.goto(site.link)
    page.get_by_label("Project name").fill("Our study")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Upload a corpus").click()
    page.get_by_label("Files or a ZIP").set_input_files(files)
    page.get_by_role("button", name="Upload", exact=True).click()
    page.wait_for_url("**/mapping/")


def run_quickly(page, **changes):
    page.locator("details").last.wait_for()
    page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
    for name, value in (QUICK.model_dump(exclude_defaults=True) | changes).items():
        if name != "ranking_steps":
            text = ", ".join(map(str, value)) if isinstance(value, tuple) else str(value)
            page.locator(f"[name={name}]").fill(text)
    page.get_by_role("button", name="Run", exact=True).click()


def download(page, link):
    with page.expect_download() as pending:
        page.get_by_role("link", name=link, exact=True).click()
    return Path(pending.value.path())


def scores(page):
    return json.loads(download(page, "results").read_text())["models"]
