import json
import os
import subprocess
import urllib.request

from playwright.sync_api import expect

from tests.support import FORMATS
from tests.system.actions import download, run_quickly, scores, upload
from tests.system.processes import LMDE, Site


def test_from_upload_to_drawn_plots(page, tmp_path, archive, services):
    with Site(tmp_path, services) as site:
        assert urllib.request.urlopen(f"{site.url}/healthz").status == 200
        upload(page, site, [archive, FORMATS / "tg_truncated.TextGrid"])
        expect(page.get_by_role("row", name="tg_truncated")).to_contain_text("cut off")
        expect(page.get_by_label("Part of listener head", exact=True)).to_have_value("target")
        page.get_by_role("button", name="Save and continue").click()
        run_quickly(page)

        page.locator("#path-syntax .scatterlayer .js-line").first.wait_for(state="attached")
        expect(page.locator("#precision-recall .trace .js-line")).to_have_count(10)
        expect(page.locator("#precision-recall .trace .point")).to_have_count(10)
        expect(
            page.get_by_label("Scores by listener", exact=True).locator("tbody tr")
        ).to_have_count(8)
        shown, spec = scores(page), download(page, "settings")
        workers = site.children()
    assert site.process.returncode == 0
    assert len(workers) == 3
    assert not any(os.path.exists(f"/proc/{pid}") for pid in workers)  # noqa: PTH110
    assert "Traceback" not in site.log.read_text()

    out = tmp_path / "out"
    subprocess.run([*LMDE, "run", archive, "--spec", spec, "--out", out], check=True)
    assert json.loads((out / "results.json").read_text())["models"] == shown
    page.goto((out / "report.html").as_uri())
    expect(page.locator("#precision-recall .trace .js-line")).to_have_count(10)


def test_cancel_frees_the_workers(page, tmp_path, small_corpus, undisturbed):
    with Site(tmp_path) as site:
        upload(page, site, sorted(small_corpus.iterdir()))
        page.get_by_role("button", name="Save and continue").click()
        run_quickly(page, folds=8, inner_folds=7, hidden_states=(2, 3, 4))
        page.get_by_text("fit LMDE").first.wait_for()
        page.get_by_role("button", name="Cancel").click()
        expect(page.get_by_text("This experiment was cancelled")).to_be_visible()

        page.get_by_role("link", name="Clone and edit").click()
        run_quickly(page)
        assert scores(page) == undisturbed
