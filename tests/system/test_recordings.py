"""From raw recordings, in a browser."""

import re

import pytest
from playwright.sync_api import expect

from lmde_core.features.experts import EXPERTS
from tests.sounds import hiss, with_beep, write_media
from tests.support import needs_parser
from tests.system.actions import run_quickly, scores, upload
from tests.system.processes import Site
from tests.talk import write_recordings


@pytest.fixture
def raw_files(small_corpus, tmp_path):
    return write_recordings(small_corpus, tmp_path / "raw")


def position(page):
    return page.evaluate("document.querySelector('.timeline').timeline.clock.now()")


def test_audio_transcript_and_elan_give_five_experts(page, tmp_path, raw_files):
    needs_parser()
    with Site(tmp_path) as site:
        upload(page, site, raw_files)
        expect(page.get_by_label("Part of audio", exact=True)).to_have_value("audio")
        page.get_by_label("Language").fill("en")
        page.get_by_role("button", name="Save and continue").click()
        run_quickly(page)
        models = scores(page)
        assert set(EXPERTS) < set(models)
        assert models["prosody"]["scores"]["upa"] > 1.5 * models["chance"]["scores"]["upa"]

        page.get_by_label("Breadcrumb").get_by_role("link").last.click()
        page.locator("#around-1 .bars").wait_for(state="attached")
        page.get_by_role("link", name="story02").click()
        drawn = page.locator("canvas.tracks")
        for row in ("Sound: pitch", "Prosody cues: low pitch", "Syntax cues: dependency"):
            expect(drawn).to_contain_text(row, timeout=60_000)
        drawn.press("ArrowRight")
        drawn.press(" ")
        page.wait_for_function("() => document.querySelector('audio').currentTime > 3.5")
        drawn.press(" ")
        assert position(page) == pytest.approx(
            page.locator("audio").evaluate("a => a.currentTime"), abs=0.05
        )


def test_aligning_by_a_click_on_a_video_that_cannot_be_played(page, tmp_path):
    video = write_media(tmp_path / "a.avi", with_beep(hiss(60), 40))
    (tmp_path / "a.csv").write_text("start,end,nod\n45,46,yes")
    with Site(tmp_path) as site:
        upload(page, site, [video, tmp_path / "a.csv"])
        page.get_by_role("link", name="Sessions").click()
        page.get_by_role("link", name="a", exact=True).click()
        expect(page.get_by_text("cannot play a.avi")).to_be_visible()
        drawn = page.locator("canvas.tracks")
        expect(drawn).to_contain_text("Sound: video sound", timeout=60_000)
        page.get_by_role("button", name="Play").click()
        expect(page.get_by_label("Position")).to_have_text(re.compile(r"0:01"))
        page.get_by_role("button", name="Pause").click()

        page.get_by_role("button", name="Whole session").click()
        page.get_by_role("button", name="Point just before the beep").click()
        x = page.evaluate("document.querySelector('.timeline').timeline.view.x(39)")
        drawn.click(position={"x": x, "y": 60})
        expect(page.get_by_label("Offset of a.avi")).to_have_value(re.compile(r"^(40|39\.9)"))
        page.get_by_role("button", name="Same as a.avi").click()
        page.get_by_role("button", name="Save the offsets").click()
        expect(page.locator(".page-head")).to_contain_text("0:20")
        expect(page.get_by_label("Offset of a.csv")).to_have_value(re.compile(r"^(40|39\.9)"))
