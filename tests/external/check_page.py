"""Opens the HTML report in Chromium: light, dark and at a phone's width.  usage: check_page.py PAGE"""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

MARKUP = "<script>document.title='run'</script>"
URL = Path(sys.argv[1]).resolve().as_uri()


def background(page: Page, selector: str) -> str:
    return str(page.locator(selector).first.evaluate("element => getComputedStyle(element).backgroundColor"))


def check_content(page: Page) -> None:
    expect(page).to_have_title("AutoFL: 1 failure")
    expect(page.locator("script, a")).to_have_count(0)
    for part in (".failure", ".commentary", ".line.focus", ".timeline", ".warnings"):
        expect(page.locator(part).first).to_contain_text(MARKUP)
    expect(page.locator(".line.focus .keyword").first).to_have_text("return")
    assert background(page, ".line.focus") != background(page, ".line:not(.focus)")

    failed_run = page.locator(".run-log").last
    expect(failed_run.locator(".timeline")).to_be_hidden()
    failed_run.locator("summary").click()
    expect(failed_run.get_by_text("answered 400")).to_be_visible()


def check_layout(page: Page) -> None:
    light = background(page, "body")
    page.emulate_media(color_scheme="dark")
    assert background(page, "body") != light

    page.set_viewport_size({"width": 360, "height": 740})
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


with sync_playwright() as playwright:
    chromium = shutil.which("chromium") or shutil.which("google-chrome") or sys.exit("no chromium on PATH")
    tab = playwright.chromium.launch(executable_path=chromium).new_page(color_scheme="light")
    fetched: list[str] = []
    tab.on("request", lambda request: fetched.append(request.url))
    tab.goto(URL)
    check_content(tab)
    check_layout(tab)
    assert fetched == [URL], fetched
