"""Correcting an upload, in a browser."""

from playwright.sync_api import expect

from tests.system.actions import upload
from tests.system.processes import Site
from tests.web.conftest import zip_of


def test_a_corrected_file_is_placed_and_that_is_undone(page, tmp_path):
    table = "start,end,nod\n19.5,20,yes"
    files = {f"{side}/dyad{n}.csv": table for side in ("left", "right") for n in (1, 2)}
    files |= {"left/dyad2.csv": table[:-6], "consent.pdf": "x"}
    (tmp_path / "study.zip").write_bytes(zip_of(files))
    (tmp_path / "dyad2.csv").write_text(table.replace("19.5", "19.2"))
    with Site(tmp_path / "site", workers=1) as site:
        upload(page, site, tmp_path / "study.zip")
        expect(page.get_by_role("status").first).to_contain_text("Added 3 files")
        expect(page.get_by_text("1 file was skipped")).to_be_visible()
        page.get_by_role("link", name="Upload corrected files").click()
        page.get_by_label("Files or a ZIP").set_input_files(tmp_path / "dyad2.csv")
        page.get_by_role("button", name="Upload", exact=True).click()
        page.get_by_label("Replace left/dyad2.csv").check()
        page.get_by_role("button", name="Save the answers").click()
        expect(page.get_by_text("dyad2.csv replaced left/dyad2.csv")).to_be_visible()
        expect(page.get_by_text("could not be read")).to_have_count(0)
        page.get_by_role("button", name="Undo left/dyad2.csv").click()
        expect(page.get_by_text("1 file could not be read")).to_be_visible()
        expect(page.get_by_text("dyad2.csv is set aside")).to_be_visible()
