"""Driving the review screen, and checking any page."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

expect.set_options(timeout=30_000)


def serious_findings(page):
    """What axe-core holds against the page, in the light theme and in the dark one."""
    found = []
    for theme, options in (("light", {}), ("dark", {"runOnly": ["color-contrast", "link-in-text-block"]})):
        page.emulate_media(color_scheme=theme)
        violations = Axe().run(page, options={"resultTypes": ["violations"], **options}).response["violations"]
        found += [
            (theme, violation["id"], node["html"][:200])
            for violation in violations
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"][:3]
        ]
    return found


class Desk:
    """A curator's page, whose clock moves only when they read. Script errors and CSP violations go to `faults`."""

    def __init__(self, page, address="/review/next/"):
        self.page, self.faults = page, []
        page.add_init_script("window.elapsed = 0; performance.now = () => elapsed")
        page.on("pageerror", self.faults.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and self.faults.append(message))
        page.goto(address)

    def sees(self, heading):
        expect(self.page.locator("#case[data-begun] h1")).to_have_text(str(heading))

    def reads(self, heading):
        self.sees(heading)
        self.page.evaluate("elapsed += 1000")

    def presses(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def notices(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()
