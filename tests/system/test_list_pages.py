import shutil

from playwright.sync_api import expect

from tests.support import ROOT
from tests.system.processes import Site

RELEASE = ROOT / "tests/data/releases/0.1.0"  # it has a trained model already


def test_enter_tags_and_the_dataset_in_the_dropdown_is_predicted(tmp_path, page):
    site = Site(tmp_path, workers=1)
    shutil.unpack_archive(RELEASE / "data.zip", site.data)
    with site:
        page.goto(site.link)
        page.goto(f"{site.url}/projects/1/datasets/new/")
        page.get_by_label("Files or a ZIP").set_input_files(RELEASE / "corpus.zip")
        page.get_by_label("Dataset name").fill("Second")
        page.get_by_role("button", name="Upload", exact=True).click()
        page.wait_for_url("**/mapping/")

        page.goto(f"{site.url}/projects/1/")
        page.get_by_label("Tick all").check()
        page.get_by_label("Tags to add").fill("Écoute")
        page.keyboard.press("Enter")
        expect(page.get_by_role("link", name="écoute").first).to_be_visible()

        signed_in = page.context.storage_state()
        plain = page.context.browser.new_context(java_script_enabled=False, storage_state=signed_in)
        for each, shown, wanted in [(page, "1", "Second"), (plain.new_page(), "2", "Storytelling")]:
            each.goto(f"{site.url}/experiments/1/apply/?dataset={shown}")
            other = "2" if shown == "1" else "1"
            each.get_by_label("Dataset", exact=True).select_option(other)
            if each is page:
                page.wait_for_url(f"**/?dataset={other}")
            each.get_by_label("Expressiveness").press("Enter")
            expect(each.get_by_role("heading", level=3).first).to_contain_text(wanted)
