"""Two people in browsers, and a script on the API."""

import re
import shutil

from playwright.sync_api import expect

from lmde_core.demo.files import write_demo
from tests.support import ROOT
from tests.system.actions import run_quickly, upload
from tests.system.processes import Site


def saved(page, control):
    with page.expect_download() as pending:
        control.click()
    return pending.value.path().read_bytes()


def check_findings(page, site, folder):
    write_demo(folder, sessions=8, seconds=150, seed=1)  # long enough to support an effect
    upload(page, site, sorted(folder.iterdir()))
    page.get_by_role("button", name="Save and continue").click()
    page.get_by_role("link", name="Storytelling demo").first.click()
    page.get_by_role("link", name="Findings").click()
    sentence = page.get_by_role("link", name=re.compile("Backchannels are .* likelier")).first
    address = sentence.get_attribute("href")
    page.locator("[id^=lag-curve] .scatterlayer .js-fill").wait_for(state="attached")
    point = page.locator("#forest .scatterlayer .point").first
    point.scroll_into_view_if_needed()
    point.click(force=True)  # Plotly listens on a layer above the points
    page.wait_for_url(re.compile(r"/session/\?name=story\d+&t="))
    assert page.url == site.url + address
    page.get_by_label("Position").filter(has_not_text="0:00.0").wait_for()
    minutes, seconds = page.get_by_label("Position").inner_text().split(":")
    assert abs(60 * int(minutes) + float(seconds) - float(address.rpartition("=")[2])) < 0.051


def test_two_people_share_a_project_run_a_batch_compare_and_export(page, tmp_path, small_corpus):
    with Site(tmp_path) as site:
        upload(page, site, sorted(small_corpus.iterdir()))
        page.get_by_role("button", name="Save and continue").click()
        page.get_by_role("link", name="Our study").click()
        page.get_by_role("link", name="Team and settings").click()
        page.get_by_label("Role to invite as").select_option("Editor")
        page.get_by_role("button", name="Make an invitation").click()

        other = page.context.browser.new_page()
        other.set_default_timeout(120_000)
        other.goto(page.locator("#secret").input_value())
        other.get_by_label("Username").fill("colleague")
        for label in ("Password", "Password confirmation"):
            other.get_by_label(label, exact=True).fill("tea with lemon")
        other.get_by_role("button", name="Join").click()
        other.get_by_role("link", name="New experiment").click()
        other.get_by_text("Batch: vary").click()
        other.get_by_label("Setting 1").select_option("least_count")
        other.get_by_label("Values 1").fill("2 | 40")
        run_quickly(other)
        other.get_by_role("button", name="Queue 2 runs").click()
        other.locator("#upa-1 .point").first.wait_for()
        expect(other.get_by_text("Best on validation")).to_be_visible()

        page.goto(site.url)
        page.get_by_role("link", name="Our study").click()
        page.get_by_label("Tick all").check()
        page.get_by_role("button", name="Compare").click()
        expect(page.locator("#curves .trace .js-line")).to_have_count(2, timeout=30_000)
        curves, scores = (
            page.get_by_label(f"Save {name}") for name in ("Precision and recall", "Scores")
        )
        assert saved(page, curves.get_by_text("SVG")).startswith(b"<svg")
        assert saved(page, curves.get_by_text("PNG")).startswith(b"\x89PNG")
        assert b"Series,Recall,Precision" in saved(page, curves.get_by_text("CSV"))
        assert b"\\toprule" in saved(page, scores.get_by_text("LaTeX"))

        page.get_by_role("link", name="kept 2").click()
        page.get_by_role("link", name="Timeline").click()
        counts = re.compile(r"hits: (\d+), misses: \d+, false alarms: (\d+)")
        expect(page.locator("#outcome")).to_have_text(counts)
        before = sum(map(int, counts.match(page.locator("#outcome").inner_text()).groups()))
        page.get_by_label("Expressiveness").fill("2")
        assert sum(map(int, counts.match(page.locator("#outcome").inner_text()).groups())) > before
        page.get_by_role("button", name="Next").click()
        expect(page.get_by_label("Position")).not_to_have_text("0:00.0")
        expect(page.locator("[data-head=offline]")).to_have_class("head nodding")
        page.get_by_role("button", name="Whole session").click()
        page.locator("canvas.tracks").press("Home")
        page.get_by_role("button", name="Play").click()
        page.locator("[data-head=live].nodding").wait_for()


def test_findings_lead_to_examples_and_the_api_example_runs(
    page, tmp_path, small_corpus, monkeypatch
):
    [example] = re.findall(r"```py\n(.*?)```", (ROOT / "docs/api.md").read_text("utf-8"), re.S)
    shutil.make_archive(tmp_path / "corpus", "zip", small_corpus)
    with Site(tmp_path) as site:
        check_findings(page, site, tmp_path / "longer")
        page.get_by_role("link", name="researcher").click()
        page.get_by_role("button", name="Make a token").click()
        monkeypatch.setenv("LMDE_TOKEN", page.locator("#secret").input_value())
        monkeypatch.setenv("LMDE_URL", site.url)
        monkeypatch.chdir(tmp_path)
        exec(example, {})
        assert (tmp_path / "scores.csv").read_text("utf-8-sig").startswith("Model,UPA")
        page.goto(f"{site.url}/api/docs")
        expect(page.get_by_text("Queue Experiments")).to_be_visible()
