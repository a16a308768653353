"""Forms and polling pages in a browser: Back, a second click, a mistake, a session's end."""

import re

from playwright.sync_api import expect

from tests.system.actions import upload
from tests.system.processes import Site


def test_forms_in_a_browser(page, tmp_path, archive):
    with Site(tmp_path, {}) as site:
        upload(page, site, [archive])
        dataset = page.url.removesuffix("mapping/")
        page.get_by_role("button", name="Save and continue").click()
        back_changes_only_what_was_typed(page, dataset)
        mistakes_are_pointed_at(page, dataset)
        the_highlighted_card_keeps_edits(page, dataset)
        a_double_click_makes_one_project(page, site)
        polling_ends_with_the_session(page, site)


def back_changes_only_what_was_typed(page, dataset):
    page.goto(dataset + "files/")
    page.goto(dataset + "session/")
    offsets = page.get_by_label(re.compile("^Offset of"))
    offsets.first.fill("0.25")
    page.get_by_role("button", name="Save the offsets").click()
    expect(page.get_by_text("Saved the offsets.")).to_be_visible()
    while "/files/" not in page.url:
        page.go_back()
    expect(offsets.first).to_have_value("0")
    offsets.last.fill("0.5")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    expect(offsets.first).to_have_value("0.25")
    expect(offsets.last).to_have_value("0.5")


def mistakes_are_pointed_at(page, dataset):
    page.goto(dataset + "run/")
    group = page.get_by_text("Sessions and splits")
    for mistake in ("", "1"):  # the browser refuses the first, and the server the second
        group.click()
        page.locator("[name=folds]").fill(mistake)
        group.click()
        page.get_by_role("button", name="Run", exact=True).click()
        expect(page.locator("[name=folds]")).to_be_visible()
        if not mistake:
            expect(page.locator("[name=folds]")).to_be_focused()
            group.click()
    expect(page.locator("#problems")).to_be_focused()
    expect(page.locator("#problems")).to_be_in_viewport()
    page.locator("#problems a").click()
    expect(page.locator("[name=folds]")).to_be_focused()
    with page.expect_event("dialog") as leaving:  # the form that came back is still unsent
        page.once("dialog", lambda dialog: dialog.accept())
        page.get_by_role("link", name="Queue").click()
    assert leaving.value.type == "beforeunload"


def the_highlighted_card_keeps_edits(page, dataset):
    page.goto(dataset + "run/")
    page.get_by_label("Name", exact=True).press_sequentially("My edits")
    with page.expect_event("dialog") as leaving:
        page.once("dialog", lambda dialog: dialog.dismiss())
        page.get_by_role("button", name="Start The paper").click(no_wait_after=True)
    assert leaving.value.type == "beforeunload"
    page.get_by_role("button", name="Start Default").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("My edits")
    notes_outlive_the_end_of_a_run(page)
    page.get_by_role("link", name="Our study").click()
    expect(page.locator("[name=e]")).to_have_count(1)
    page.locator("[name=e]").check()
    page.get_by_role("button", name="Retry").click()
    page.locator("[name=e]").check()
    with page.expect_response(lambda response: "hx-request" in response.request.headers):
        page.evaluate("document.querySelector('[name=e]').dataset.old = 'yes'")
    expect(page.locator("[name=e]:not([data-old])")).to_be_checked()
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("time").first).to_have_text(re.compile(r"\d\d:\d\d \S+$"))


def notes_outlive_the_end_of_a_run(page):
    page.get_by_text("Name, tags and notes").click()
    page.get_by_label("Notes").press_sequentially("Half a thought")
    other = page.context.new_page()
    other.goto(page.url)
    other.get_by_role("button", name="Cancel").click()
    expect(page.locator("#outdated")).to_be_visible()
    other.close()
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("This experiment was cancelled")).to_be_visible()
    expect(page.locator(".notice", has_text="Half a thought")).to_be_visible()


def a_double_click_makes_one_project(page, site):
    page.goto(site.url)
    page.get_by_label("Project name").fill("Only one")
    page.get_by_role("button", name="Create project").dblclick()
    page.wait_for_url("**/projects/*/")
    page.goto(site.url)
    expect(page.get_by_role("link", name="Only one")).to_have_count(1)


def polling_ends_with_the_session(page, site):
    page.goto(site.url + "/queue/")
    page.context.clear_cookies()
    page.wait_for_url("**/sign-in/?next=/queue/")
    expect(page.locator("header.top")).to_have_count(1)
